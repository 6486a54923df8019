package hold

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/statefulset"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/webhook"
)

// ReviewPod is a webhook.Reviewer for the pods that the controller of a StatefulSet with hooks creates and deletes.
func (h *Holder) ReviewPod(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	response, pod, raw := &admissionv1.AdmissionResponse{Allowed: true}, &corev1.Pod{}, request.Object.Raw
	if request.Operation == admissionv1.Delete {
		raw = request.OldObject.Raw
	}
	err := json.Unmarshal(raw, pod)
	controller := metav1.GetControllerOfNoCopy(pod)
	if err != nil || controller == nil || owner.KindOf(*controller) != workload.StatefulSet.GroupKind() {
		return response, err
	}
	rollout, err := rollouts.Read(ctx, h.Live, workload.StatefulSet, client.ObjectKey{Namespace: request.Namespace, Name: controller.Name})
	if err != nil {
		return response, client.IgnoreNotFound(err)
	}
	set, _ := rollout.Workload.(*statefulset.Workload)
	if set.UID != controller.UID || set.DeletionTimestamp != nil || hook.NameOf(set) == "" {
		return response, nil
	}
	held := webhook.Refuse(apierrors.NewForbidden(corev1.Resource("pods"), pod.Name,
		fmt.Errorf("the rollout is held by its hooks %s; see podsteward hooks status %s", admission.HeldMark, rollout.Subject().Argument())))
	if request.Operation == admissionv1.Delete {
		if set.Keeps(pod) {
			return held, nil
		}
		return response, nil
	}
	admitted, err := set.Admit(pod)
	switch {
	case errors.Is(err, statefulset.ErrNothingServes):
		return held, nil
	case err != nil, admitted == pod:
		return response, err
	}
	patch, err := podPatch(pod, admitted)
	response.PatchType, response.Patch = new(admissionv1.PatchTypeJSONPatch), patch
	return response, err
}

// podPatch goes from one decoded pod to the other, so that it leaves alone the fields that this release does not know.
func podPatch(before, after *corev1.Pod) ([]byte, error) {
	from, fromErr := json.Marshal(before)
	to, toErr := json.Marshal(after)
	operations, err := jsonpatch.CreatePatch(from, to)
	if err := errors.Join(fromErr, toErr, err); err != nil {
		return nil, err
	}
	return json.Marshal(operations)
}
