package deployment

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// The Deployment controller's reasons for the condition Progressing.
const (
	reasonComplete     = "NewReplicaSetAvailable"
	reasonUpdated      = "ReplicaSetUpdated"
	reasonTimedOut     = "ProgressDeadlineExceeded"
	reasonCreateFailed = "ReplicaSetCreateError"
)

func progressing(d *appsv1.Deployment) appsv1.DeploymentCondition {
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentProgressing {
			return c
		}
	}
	return appsv1.DeploymentCondition{}
}

// Progress returns the Deployment with the condition Progressing that its run calls for, or nil if it has that.
//
// The Deployment controller starts the deadline when it creates a ReplicaSet or sees a pod come or go. In a held
// rollback, or under Recreate, it does neither. The condition then still tells of the last rollout: the deadline never
// fires, and once it has passed the controller looks again without pause.
//
// The deadline also starts again after an approval or a pause.
//
// Helm waits until every object of a release is current or has failed, so under Helm the deadline of a rollout that its
// hooks have stopped fires at once. Other tools go by the RolloutHook, and would meet that failure again after a fix.
func (w *Workload) Progress(run *v1.HookRun, now time.Time) *appsv1.Deployment {
	c, status := progressing(w.Deployment), &w.Status
	if run == nil || c.Type == "" || w.Spec.Paused || status.ObservedGeneration < w.Generation || (status.Replicas == status.UpdatedReplicas && status.Replicas >= w.replicas()) {
		return nil
	}
	stopped := hook.Stopped(run, w)
	// While pods come or go, the controller would take the failure back at each.
	atRest := status.UpdatedReplicas == 0 && (status.AvailableReplicas >= w.replicas() || status.Replicas == 0 && !run.Spec.KeepPrevious)
	switch {
	case stopped && atRest && hook.OfHelm(w.ObjectMeta) && c.Reason != reasonTimedOut:
		return withProgress(w.Deployment, corev1.ConditionFalse, reasonTimedOut, text.Message(hook.Condition(run).Message), now)
	case c.Reason == reasonComplete && (!run.Status.Released || hook.Blocks(run)),
		c.Reason == reasonTimedOut && !stopped && (hook.Blocks(run) || (!hook.Ended(run) && !c.LastUpdateTime.After(hook.ResumedAt(run)))):
		return begun(w.Deployment, now)
	}
	return nil
}

// Renewed returns a Deployment that has failed and has since been changed, with its deadline counting again, or nil. The
// Deployment controller is about to say that it has seen the change, and whoever made it must not find the old failure.
func Renewed(d *appsv1.Deployment, now time.Time) *appsv1.Deployment {
	if progressing(d).Reason != reasonTimedOut || d.Status.ObservedGeneration >= d.Generation {
		return nil
	}
	return begun(d, now)
}

func begun(d *appsv1.Deployment, now time.Time) *appsv1.Deployment {
	return withProgress(d, corev1.ConditionTrue, reasonUpdated, "The rollout is held for its hooks.", now)
}

func withProgress(d *appsv1.Deployment, status corev1.ConditionStatus, reason, message string, now time.Time) *appsv1.Deployment {
	d = d.DeepCopy()
	c := &d.Status.Conditions[slices.IndexFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == appsv1.DeploymentProgressing })]
	c.Reason, c.Message, c.LastUpdateTime = reason, message, metav1.NewTime(now)
	if c.Status != status {
		c.Status, c.LastTransitionTime = status, c.LastUpdateTime
	}
	return d
}
