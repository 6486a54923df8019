package webhook

import (
	"context"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

// SelfTest answers with who has been reached. It hangs up, so that the next test needs a new connection: one that is
// open outlives a change to a firewall or a Service, and leads to the same replica each time.
func SelfTest(replica admission.Replica) http.Handler {
	answer := Reviewer(func(context.Context, *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
		return &admissionv1.AdmissionResponse{Allowed: true, Warnings: []string{replica.Warning()}}, nil
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		answer.ServeHTTP(w, r)
	})
}
