// Package inject is the webhook that applies presets to new pods.
package inject

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	jsonv2 "github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
	"github.com/podsteward/podsteward/internal/webhook"
)

// Injector reviews the creation of pods.
type Injector struct {
	Catalog  *state.Presets
	Reporter *Reporter
}

// Review is a webhook.Reviewer.
func (i *Injector) Review(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	response, err := i.review(ctx, request)
	if !webhook.IsDryRun(request) {
		publish.PodAdmissions.WithLabelValues(outcomeOf(response, err)).Inc()
	}
	return response, err
}

func (i *Injector) review(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	if !i.Catalog.Synced() {
		return nil, state.ErrNotSynced
	}
	if i.Catalog.IsExempt(request.Namespace) {
		return &admissionv1.AdmissionResponse{Allowed: true}, nil
	}
	pod := &corev1.Pod{}
	if err := jsonv2.Unmarshal(request.Object.Raw, pod); err != nil {
		return nil, fmt.Errorf("decoding the pod: %w", err)
	}
	// The object need not have a namespace yet, nor a name.
	pod.Namespace = request.Namespace

	presets, around, err := i.Catalog.For(ctx, &pod.ObjectMeta)
	if err != nil {
		return nil, err
	}
	if webhook.IsDryRun(request) {
		around.LastGoodOf = preset.ID(pod.Annotations[v1.LastGoodAnnotation])
	}
	result := preset.Apply(pod, presets, around)
	if reason := worthWaitingFor(pod, result); reason != "" {
		return webhook.Refuse(apierrors.NewServiceUnavailable(text.Message(reason))), nil
	}
	if !webhook.IsDryRun(request) {
		i.Reporter.report(pod, result)
	}

	if refusal := result.Refusal(); refusal != "" {
		return webhook.Refuse(&apierrors.StatusError{ErrStatus: metav1.Status{
			Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: text.Message(refusal),
		}}), nil
	}
	preset.MountToken(pod, result.Pod)
	return allow(preset.Patch(pod, result.Pod), result.Messages()...)
}

func allow(patch []preset.Operation, warnings ...string) (response *admissionv1.AdmissionResponse, err error) {
	response = &admissionv1.AdmissionResponse{Allowed: true}
	for _, warning := range warnings {
		response.Warnings = append(response.Warnings, text.Message(warning))
	}
	if len(patch) > 0 {
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.Patch, err = json.Marshal(patch)
	}
	return response, err
}

// worthWaitingFor names a preset that the pod of a hook or a check might get at the next try. Such a pod runs once and is
// never repaired, and the operator keeps trying to create it. An owner that can never be read is no reason: the app's pods miss that preset too.
func worthWaitingFor(pod *corev1.Pod, result preset.Result) string {
	if metav1.HasLabel(pod.ObjectMeta, v1.RunLabel) {
		for _, warning := range result.Warnings {
			if errors.Is(warning.UnknownOwner, owner.ErrUnavailable) {
				return fmt.Sprintf("%s may select the pod, but %v", warning.Preset.ID.Describe(), warning.UnknownOwner)
			}
		}
	}
	return ""
}

func outcomeOf(response *admissionv1.AdmissionResponse, err error) string {
	switch {
	case err != nil:
		return "error"
	case !response.Allowed:
		return "refused"
	case len(response.Patch) > 0:
		return "injected"
	default:
		return "unchanged"
	}
}
