package wait

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

const (
	// A container without a probe is ready the moment that it runs. This covers a crash in its first seconds, and the
	// time that the kubelet takes to report it.
	trialRun    = 8 * time.Second
	maxTrialRun = time.Minute
	// clockSkew is how far a node's clock may be behind ours.
	clockSkew = 30 * time.Second
)

// A containerRun is one start of one container.
type containerRun struct {
	pod      types.UID
	name     string
	restarts int32
}

// steady reports whether the new pods' containers have run for long enough to be believed.
func (t *tracker) steady(now time.Time) bool {
	steady, running := true, map[containerRun]time.Time{}
	for _, pod := range t.rollout.fresh {
		for _, status := range statusesOf(pod) {
			if status.State.Running == nil || !isActive(pod) {
				continue
			}
			run := containerRun{pod.UID, status.Name, status.RestartCount}
			running[run] = cmp.Or(t.running[run], now)
			ran := max(now.Sub(running[run]), now.Sub(status.State.Running.StartedAt.Time)-clockSkew)
			steady = steady && ran >= trialOf(pod, &status)
		}
	}
	t.running = running
	return steady
}

// trialOf returns how long a container must run. After a crash, that is clearly longer than the run before.
func trialOf(pod *corev1.Pod, status *corev1.ContainerStatus) time.Duration {
	if end := status.LastTerminationState.Terminated; end != nil && kubepod.RunTime(end) < kubepod.StableRun {
		return min(trialRun+kubepod.RunTime(end), maxTrialRun)
	}
	probed := slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return c.Name == status.Name && (c.ReadinessProbe != nil || c.StartupProbe != nil)
	})
	if probed {
		return 0
	}
	return trialRun
}

func statusesOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}
