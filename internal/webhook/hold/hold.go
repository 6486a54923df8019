// Package hold has the webhooks that hold a rollout until its hooks have run. The rules are in the packages
// hook/deployment and hook/statefulset.
package hold

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/webhook"
)

// Holder reads from the API server, because the Deployment controller is often ahead of any cache.
type Holder struct {
	Live      client.Reader
	Client    client.Writer
	Clock     clock.PassiveClock
	Publisher *publish.Publisher
	// Reserve has the API server send a StatefulSet's pods to ReviewPod from now on.
	Reserve func(context.Context, client.ObjectKey) error
}

// ReviewReplicaSet is a webhook.Reviewer that leaves replicas as it was, where the rollout is held.
func (h *Holder) ReviewReplicaSet(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	response, created := &admissionv1.AdmissionResponse{Allowed: true}, request.Operation == admissionv1.Create
	before, after := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(0))}}, &appsv1.ReplicaSet{}
	err := json.Unmarshal(request.Object.Raw, after)
	if !created {
		err = errors.Join(err, json.Unmarshal(request.OldObject.Raw, before))
	}
	controller := metav1.GetControllerOfNoCopy(after)
	if err != nil || controller == nil || owner.KindOf(*controller) != workload.Deployment.GroupKind() {
		return response, err
	}
	d := &appsv1.Deployment{}
	err = h.Live.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: controller.Name}, d)
	if err != nil || d.UID != controller.UID || hook.NameOf(d) == "" {
		return response, client.IgnoreNotFound(err)
	}
	if (created && deployment.IsBroughtBack(after)) || (!created && !deployment.Holds(d, before, after)) {
		return response, nil
	}

	if renewed := deployment.Renewed(d, h.Clock.Now()); renewed != nil && !webhook.IsDryRun(request) {
		// If this fails, the controller of hooks does the same a moment later.
		_ = h.Publisher.Replace(ctx, d, renewed)
	}
	patch := fmt.Sprintf(`{"op": "add", "path": "/spec/replicas", "value": %d}`, deployment.Replicas(before))
	if created {
		metav1.SetMetaDataLabel(&after.ObjectMeta, v1.ReleasedLabel, deployment.NeverReleased)
		labels, err := json.Marshal(after.Labels)
		// The opt-in may have come while the operator was down.
		if err := errors.Join(err, h.mark(ctx, request, d)); err != nil {
			return nil, err
		}
		patch += fmt.Sprintf(`, {"op": "add", "path": "/metadata/labels", "value": %s}`, labels)
	}
	response.PatchType, response.Patch = new(admissionv1.PatchTypeJSONPatch), []byte("["+patch+"]")
	return response, nil
}

// ReviewOptIn is a webhook.Reviewer that admits every workload, once it can be held. Otherwise a template that comes
// with the opt-in would stop the old pods before anything said that they are to be held.
func (h *Holder) ReviewOptIn(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	response, created, before := &admissionv1.AdmissionResponse{Allowed: true}, request.Operation == admissionv1.Create, &metav1.PartialObjectMetadata{}
	if !created {
		if err := json.Unmarshal(request.OldObject.Raw, before); err != nil {
			return nil, err
		}
	}
	isStatefulSet := request.Kind.Kind == workload.StatefulSet.Kind
	switch {
	case hook.NameOf(before) != "", webhook.IsDryRun(request), created && !isStatefulSet:
		return response, nil
	case isStatefulSet:
		return response, h.Reserve(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name})
	}
	d := &appsv1.Deployment{}
	if err := json.Unmarshal(request.Object.Raw, d); err != nil {
		return nil, err
	}
	return response, h.mark(ctx, request, d)
}

// mark labels the ReplicaSets from before the opt-in as released.
func (h *Holder) mark(ctx context.Context, request *admissionv1.AdmissionRequest, d *appsv1.Deployment) error {
	if webhook.IsDryRun(request) {
		return nil
	}
	var sets appsv1.ReplicaSetList
	err := rollouts.ListSelected(ctx, h.Live, d.Namespace, d.Spec.Selector, &sets)
	for _, set := range deployment.New(d, sets.Items).Sets {
		if !metav1.HasLabel(set.ObjectMeta, v1.ReleasedLabel) {
			patch := fmt.Sprintf(`{"metadata": {"labels": {%q: %q}}}`, v1.ReleasedLabel, deployment.Revision(set))
			err = errors.Join(err, client.IgnoreNotFound(h.Client.Patch(ctx, set, client.RawPatch(types.MergePatchType, []byte(patch)))))
		}
	}
	return err
}
