package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// recreators are the controllers that are known to replace a pod that goes. Of any other, hooks and checks among them,
// that is not known.
var recreators = []schema.GroupKind{
	workload.ReplicaSet.GroupKind(), workload.StatefulSet.GroupKind(), workload.DaemonSet.GroupKind(),
	workload.ReplicationController.GroupKind(), workload.Job.GroupKind(),
}

// checkLineage refuses a pod by its owner references alone. For a Job's pod, it drops the reasons that do not apply.
func checkLineage(c candidate, ancestors owner.Ancestors) (candidate, error) {
	controller := metav1.GetControllerOfNoCopy(c.pod)
	if controller == nil {
		return c, refuse(c, errors.New("it has no controller, so nothing would recreate it"))
	}
	kind := owner.KindOf(*controller)
	if !slices.Contains(recreators, kind) {
		return c, refuse(c, fmt.Errorf("it is not known that %s/%s would recreate it", controller.Kind, controller.Name))
	}
	for _, ancestor := range ancestors {
		if ancestor.Controls && ancestor.Err != nil {
			return c, refuse(c, fmt.Errorf("its owner %s is unknown: %w", ancestor, ancestor.Err))
		}
	}
	if kind != workload.Job.GroupKind() {
		return c, nil
	}
	if allowed := c.forJobs(); len(allowed.reasons) > 0 {
		return allowed, nil
	}
	return c, refuse(c, errors.New("it belongs to a Job, and the preset does not set repair.jobs"))
}

// A podOwner is a pod's controller, fresh from the API server.
type podOwner struct {
	workload.Workload
	// These count its pods. Available ones have been ready for its minReadySeconds.
	wants, has, available int32
}

func fetch(ctx context.Context, from client.Reader, namespace, name string, uid types.UID, into client.Object) error {
	if err := from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into); client.IgnoreNotFound(err) != nil {
		return err
	}
	if into.GetUID() != uid || into.GetDeletionTimestamp() != nil {
		return owner.ErrGone
	}
	return nil
}

// fetchOwner returns the pod's controller, if that would recreate the pod.
func fetchOwner(ctx context.Context, from client.Reader, pod *corev1.Pod) (*podOwner, error) {
	ref := metav1.GetControllerOfNoCopy(pod)
	o := &podOwner{}
	o.APIVersion, o.Kind = ref.APIVersion, ref.Kind
	get := func(into client.Object) error { return fetch(ctx, from, pod.Namespace, ref.Name, ref.UID, into) }

	var err error
	switch owner.KindOf(*ref) {
	case workload.ReplicaSet.GroupKind():
		set := &appsv1.ReplicaSet{}
		err = get(set)
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, set.Spec.Template
		o.wants, o.has, o.available = ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, set.Status.AvailableReplicas
	case workload.ReplicationController.GroupKind():
		set := &corev1.ReplicationController{}
		err = get(set)
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, ptr.Deref(set.Spec.Template, corev1.PodTemplateSpec{})
		o.wants, o.has, o.available = ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, set.Status.AvailableReplicas
	case workload.StatefulSet.GroupKind():
		set := &appsv1.StatefulSet{}
		err = get(set)
		o.ObjectMeta, o.Spec.Template, o.Spec.VolumeClaimTemplates = set.ObjectMeta, set.Spec.Template, set.Spec.VolumeClaimTemplates
		o.wants, o.has, o.available = ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, set.Status.AvailableReplicas
	case workload.DaemonSet.GroupKind():
		set := &appsv1.DaemonSet{}
		if err = get(set); err == nil && set.Status.NumberMisscheduled > 0 {
			err = errors.New("it has pods on nodes where it would not start them again")
		}
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, set.Spec.Template
		o.wants, o.has, o.available = set.Status.DesiredNumberScheduled, set.Status.CurrentNumberScheduled, set.Status.NumberAvailable
	default:
		job := &batchv1.Job{}
		if err = get(job); err == nil {
			err = checkJob(job)
		}
		o.ObjectMeta, o.Spec.Template = job.ObjectMeta, job.Spec.Template
		o.wants, o.has, o.available = job.Status.Active, job.Status.Active, ptr.Deref(job.Status.Ready, 0)
	}
	if err == nil && (o.wants == 0 || o.has > o.wants) {
		err = errors.New("it is scaling down")
	}
	if err != nil {
		return nil, fmt.Errorf("%s/%s might not recreate it: %w", ref.Kind, ref.Name, err)
	}
	return o, nil
}

// checkJob refuses a Job that one more failed pod could end, which is what a removed pod counts as.
func checkJob(job *batchv1.Job) error {
	spec, status := &job.Spec, &job.Status
	failed := int(status.Failed) + int(ptr.Deref(status.Terminating, 0))
	if status.UncountedTerminatedPods != nil {
		failed += len(status.UncountedTerminatedPods.Failed)
	}
	mayFail := spec.PodFailurePolicy != nil && slices.ContainsFunc(spec.PodFailurePolicy.Rules, func(r batchv1.PodFailurePolicyRule) bool {
		return r.Action == batchv1.PodFailurePolicyActionFailJob || r.Action == batchv1.PodFailurePolicyActionFailIndex
	})
	ending := slices.ContainsFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Status == corev1.ConditionTrue })
	switch {
	case ending, ptr.Deref(spec.Suspend, false):
		return errors.New("it is suspended or ending")
	case spec.Completions == nil && status.Succeeded > 0:
		return errors.New("it starts no more pods once one has succeeded")
	case failed >= int(ptr.Deref(spec.BackoffLimit, 6)):
		return errors.New("its backoffLimit is used up")
	case mayFail, spec.BackoffLimitPerIndex != nil:
		return errors.New("its podFailurePolicy or backoffLimitPerIndex could fail it")
	}
	return nil
}
