package webhook

import (
	"context"
	"encoding/json"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

// Asks reports whether a request is a dry run that puts this question.
func Asks(request *admissionv1.AdmissionRequest, question admission.Question) bool {
	if !IsDryRun(request) {
		return false
	}
	var options metav1.CreateOptions
	return json.Unmarshal(request.Options.Raw, &options) == nil && options.FieldManager == string(question)
}

// ExceptTrials lets the dry runs of podsteward presets diff through unchanged. Their pods have the proposed presets,
// which the live ones would undo or refuse. Nothing of a dry run is stored, so this is no way around a required preset.
func (review Reviewer) ExceptTrials() Reviewer {
	return func(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
		if Asks(request, admission.AskTrial) {
			return &admissionv1.AdmissionResponse{Allowed: true}, nil
		}
		return review(ctx, request)
	}
}
