package rollout

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// A pod on probation stays unready until all its containers have run for so long.
const (
	probation             = 10 * time.Second
	probationAfterRestart = time.Minute
)

// ProbationEnds returns when a pod's gate is to be opened. It is zero if the pod has no such gate that is closed, or a
// container that is not running. It needs no preset, so no change to one can leave a pod waiting.
func ProbationEnds(pod *corev1.Pod) (end time.Time) {
	open := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == v1.ProbationGate && c.Status == corev1.ConditionTrue
	})
	if open || pod.DeletionTimestamp != nil || !slices.Contains(pod.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: v1.ProbationGate}) {
		return end
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch {
		case c.State.Running != nil && c.RestartCount > 0:
			end = later(end, c.State.Running.StartedAt.Add(probationAfterRestart))
		case c.State.Running != nil:
			end = later(end, c.State.Running.StartedAt.Add(probation))
		case !c.Ready:
			// An init container that has done its work counts as ready.
			return time.Time{}
		}
	}
	return end
}
