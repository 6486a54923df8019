// Package webhook serves admission reviews for the webhooks in its folders.
package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

// maxReviewBytes leaves room for an object and its old version, each at the API server's limit of 3 MiB.
const maxReviewBytes = 7 << 20

// A Reviewer decides on a request. An error means that it could not decide.
//
// It is not controller-runtime's admission.Handler, because that turns errors and panics into refusals, which block
// pods even under failurePolicy: Ignore. Here the call fails, and the failure policy decides.
type Reviewer func(context.Context, *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error)

func (review Reviewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(http.MaxBytesReader(w, r.Body, maxReviewBytes))
	if err != nil {
		http.Error(w, "not an AdmissionReview: "+err.Error(), http.StatusBadRequest)
		return
	}
	// Give up on slow lookups while there is still time to answer without them.
	ctx, cancel := context.WithTimeout(r.Context(), admission.Timeout-time.Second)
	defer cancel()

	response, err := review(ctx, request)
	if err != nil {
		logf.Log.Error(err, "Could not review a request", "path", r.URL.Path, "namespace", request.Namespace, "name", request.Name)
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	response.UID = request.UID
	answer := admissionv1.AdmissionReview{Response: response}
	answer.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind("AdmissionReview"))
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(answer); err != nil {
		logf.Log.Error(err, "Could not answer a review", "path", r.URL.Path)
	}
}

// readRequest takes one pass over the objects in it, where encoding/json takes two slower ones.
func readRequest(body io.Reader) (*admissionv1.AdmissionRequest, error) {
	var review admissionv1.AdmissionReview
	if err := jsonv2.UnmarshalRead(body, &review); err != nil {
		return nil, err
	}
	if review.Request == nil {
		return nil, errors.New("it has no request")
	}
	return review.Request, nil
}

// Refuse returns a refusal.
func Refuse(reason *apierrors.StatusError) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{Result: &reason.ErrStatus}
}

// IsDryRun reports whether a request must have no side effects.
func IsDryRun(request *admissionv1.AdmissionRequest) bool {
	return request.DryRun != nil && *request.DryRun
}
