package statefulset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

// Progress returns the StatefulSet with the condition Stalled if its run calls for that and without it otherwise, or nil
// if it is so already. The run may be nil.
//
// Helm waits until every object of a release is current or has failed, and a StatefulSet has no deadline by which to
// fail. Other tools go by the RolloutHook. The controller drops the condition whenever it writes the status itself.
func (w *Workload) Progress(run *v1.HookRun, now time.Time) *appsv1.StatefulSet {
	isStalled := func(c appsv1.StatefulSetCondition) bool { return c.Type == v1.ConditionStalled }
	atRest := w.target != nil && w.target.pods == 0 && w.Status.ObservedGeneration >= w.Generation
	stalled := run != nil && hook.Stopped(run, w) && hook.OfHelm(w.ObjectMeta) && atRest
	if stalled == slices.ContainsFunc(w.Status.Conditions, isStalled) {
		return nil
	}
	set := w.DeepCopy()
	set.Status.Conditions = slices.DeleteFunc(set.Status.Conditions, isStalled)
	if stalled {
		c := hook.Condition(run)
		set.Status.Conditions = append(set.Status.Conditions, appsv1.StatefulSetCondition{
			Type: v1.ConditionStalled, Status: corev1.ConditionTrue, Reason: c.Reason, Message: c.Message, LastTransitionTime: metav1.NewTime(now),
		})
	}
	return set
}
