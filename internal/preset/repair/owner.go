package repair

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// recreators are the controllers that are known to replace a pod that goes. Of any other, hooks and checks among them,
// that is not known.
var recreators = []schema.GroupKind{
	workload.ReplicaSet.GroupKind(), workload.StatefulSet.GroupKind(), workload.DaemonSet.GroupKind(),
	workload.ReplicationController.GroupKind(), workload.Job.GroupKind(),
}

// checkAncestors refuses a pod by its owner references alone. For a Job's pod, it drops the verdicts that do not apply.
func checkAncestors(c Candidate) (Candidate, Why) {
	controller := c.controller()
	if controller == nil {
		return c, Why{Cause: NoController}
	}
	kind := owner.KindOf(*controller)
	if !slices.Contains(recreators, kind) {
		return c, c.blameController(UnknownController, nil)
	}
	for _, ancestor := range c.Ancestors {
		if ancestor.Controls && ancestor.Err != nil {
			return c, Why{Cause: OwnerUnknown, Objects: []string{ancestor.String()}, Err: ancestor.Err}
		}
	}
	if kind != workload.Job.GroupKind() {
		return c, Why{}
	}
	if allowed := c.keep(func(v preset.Verdict) bool { return v.Preset.Spec.Repair.Jobs }); len(allowed.Verdicts) > 0 {
		return allowed, Why{}
	}
	return c, Why{Cause: JobsNotAllowed}
}

func (c Candidate) blameController(cause Cause, err error) Why {
	return Why{Cause: cause, Objects: []string{c.controller().Kind + "/" + c.controller().Name}, Err: err}
}

// Owner is a pod's controller, fresh from the API server.
type Owner struct {
	workload.Workload
	// These count its pods. Available ones have been ready for its minReadySeconds.
	wants, has, available int32
}

// CheckOwner takes the result of reading a pod's controller, and says why that might not recreate the pod.
func CheckOwner(c Candidate, object metav1.Object, err error) (*Owner, Why) {
	if err != nil {
		return nil, c.blameController(OwnerUnreadable, err)
	}
	o, cause := &Owner{}, None
	o.APIVersion, o.Kind = c.controller().APIVersion, c.controller().Kind
	switch set := object.(type) {
	case *appsv1.ReplicaSet:
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, set.Spec.Template
		o.wants, o.has, o.available = ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, set.Status.AvailableReplicas
	case *corev1.ReplicationController:
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, ptr.Deref(set.Spec.Template, corev1.PodTemplateSpec{})
		o.wants, o.has, o.available = ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, set.Status.AvailableReplicas
	case *appsv1.StatefulSet:
		o.ObjectMeta, o.Spec.Template, o.Spec.VolumeClaimTemplates = set.ObjectMeta, set.Spec.Template, set.Spec.VolumeClaimTemplates
		o.wants, o.has, o.available = ptr.Deref(set.Spec.Replicas, 1), set.Status.Replicas, set.Status.AvailableReplicas
	case *appsv1.DaemonSet:
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, set.Spec.Template
		o.wants, o.has, o.available = set.Status.DesiredNumberScheduled, set.Status.CurrentNumberScheduled, set.Status.NumberAvailable
		if set.Status.NumberMisscheduled > 0 {
			cause = Misscheduled
		}
	case *batchv1.Job:
		o.ObjectMeta, o.Spec.Template = set.ObjectMeta, set.Spec.Template
		o.wants, o.has, o.available = set.Status.Active, set.Status.Active, ptr.Deref(set.Status.Ready, 0)
		cause = checkJob(set)
	}
	if cause == None && (o.wants == 0 || o.has > o.wants) {
		cause = ScalingDown
	}
	if cause != None {
		return nil, c.blameController(cause, nil)
	}
	return o, Why{}
}

// checkJob refuses a Job that one more failed pod could end, which is what a removed pod counts as.
func checkJob(job *batchv1.Job) Cause {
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
		return JobEnding
	case spec.Completions == nil && status.Succeeded > 0:
		return JobSucceeded
	case failed >= int(ptr.Deref(spec.BackoffLimit, 6)):
		return JobOutOfRetries
	case mayFail, spec.BackoffLimitPerIndex != nil:
		return JobMayFail
	}
	return None
}
