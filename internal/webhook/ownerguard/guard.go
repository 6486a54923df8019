// Package ownerguard is the webhook that warns a writer of a faulty owner reference, before the garbage collector acts on it.
package ownerguard

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/webhook"
)

// maxReferences bounds the reads for one request.
const maxReferences = 16

// Guard reviews the references that a write adds or changes.
type Guard struct {
	*Lookup
	Publisher *publish.Publisher
	// Refuse turns warnings into refusals.
	Refuse bool
}

// Review is a webhook.Reviewer.
func (g *Guard) Review(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	var object, old metav1.PartialObjectMetadata
	err := json.Unmarshal(request.Object.Raw, &object)
	if len(request.OldObject.Raw) > 0 {
		err = errors.Join(err, json.Unmarshal(request.OldObject.Raw, &old))
	}
	response := &admissionv1.AdmissionResponse{Allowed: true}
	if err != nil || len(object.OwnerReferences) > maxReferences || object.DeletionTimestamp != nil {
		return response, err
	}
	kind := schema.GroupVersionKind(request.Kind)
	child := ownership.ObjectOf(kind, &object)
	links, err := g.links(ctx, child)
	if err != nil {
		return nil, err
	}

	outcome, consequence := "warned", links.Fate().Consequence("will")
	if g.Refuse {
		outcome, consequence = "refused", links.Fate().Consequence("would")
	}
	for _, link := range links {
		stored := slices.ContainsFunc(old.OwnerReferences, func(ref metav1.OwnerReference) bool { return ownership.Spell(ref) == ownership.Spell(link.Ref) })
		if link.Fault == "" || stored {
			continue
		}
		message := text.Message(link.Problem() + ", so " + consequence + "; " + link.Advice(child))
		response.Warnings = append(response.Warnings, message)
		if webhook.IsDryRun(request) {
			continue
		}
		publish.OwnerReferenceFaults.WithLabelValues(string(link.Fault), outcome).Inc()
		_ = g.Publisher.Event(ctx, publish.Event{
			About: publish.About(kind, &object), Type: corev1.EventTypeWarning, Reason: v1.ReasonBadOwnerReference, Action: "Admit", Throttled: true,
			Note: string(link.Fault) + ": " + outcome + " " + request.UserInfo.Username + ": " + message,
		})
	}
	if g.Refuse && len(response.Warnings) > 0 {
		return webhook.Refuse(&apierrors.StatusError{ErrStatus: metav1.Status{
			Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: strings.Join(response.Warnings, ". Also, "),
		}}), nil
	}
	return response, nil
}
