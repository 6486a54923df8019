package diagnose

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// terminating counts from the end of the grace period, which is what the deletion timestamp holds.
func (s *subject) terminating() *Finding {
	pod := s.Pod
	running := slices.IndexFunc(s.statuses(), func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
	kills := s.history.reason("FailedKillPod").since(kubepod.DeletionRequested(pod))
	finalizers := "the pod has finalizers: " + strings.Join(pod.Finalizers, ", ")

	var f *Finding
	switch {
	case s.Node.down() || s.nodeSilent() != nil:
		f = s.state(StuckTerminating, "", "NodeNotReady", "node "+pod.Spec.NodeName+" is not ready, so no kubelet confirms that the pod has ended",
			"bring node ${node} back; or, once you are sure that it is off, delete it or taint it node.kubernetes.io/out-of-service:NoExecute")
	case len(kills) > 0 && (len(pod.Finalizers) == 0 || !kubeletDone(pod)):
		f = s.state(StuckTerminating, "", kills[0].Reason, kills[0].Message,
			"check the container runtime and the network plugin on node ${node}; a forced deletion would leave the pod's processes or addresses behind")
	case len(pod.Finalizers) > 0 && (running < 0 || kubeletDone(pod)):
		f = s.state(StuckTerminating, "", "Terminating", finalizers,
			"check the controller that should remove them; take one off pod ${namespace}/${pod} yourself only if that controller is gone")
	default:
		f = slow(s.state(StuckTerminating, "", "Terminating", "the grace period is over, and the kubelet has not finished with the pod",
			"read the kubelet's log on node ${node} for a container that does not stop or a volume that does not unmount"))
		f.Evidence = s.history.warnings().since(kubepod.DeletionRequested(pod)).messages()
	}
	if len(pod.Finalizers) > 0 {
		f.Evidence = append(f.Evidence, finalizers)
	}
	f.Since = *pod.DeletionTimestamp
	return f
}

// kubeletDone reports whether the grace period is zero, as the kubelet makes it when it has cleaned up.
func kubeletDone(pod *corev1.Pod) bool {
	return pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
}

// failed looks at a pod that will not run again.
func (s *subject) failed() *Finding {
	if f := s.rejected(); f != nil {
		return f
	}
	// The containers of a pod that was stopped from outside only show that they were killed.
	if disrupted := s.condition(corev1.DisruptionTarget); disrupted.Status == corev1.ConditionTrue {
		return s.state(Evicted, "", disrupted.Reason, cmp.Or(disrupted.Message, disrupted.Reason), removeAdvice)
	}
	// A sidecar is killed when the others have ended.
	for _, sidecars := range []bool{false, true} {
		for _, c := range s.each() {
			if c.sidecar == sidecars {
				if f := s.container(c); f != nil && !f.Slow {
					return f
				}
			}
		}
	}
	return s.state(Unknown, "", s.Pod.Status.Reason, cmp.Or(s.Pod.Status.Message, "the pod has failed, and nothing says why"), unknown.advice)
}

// rejected looks at a pod that its kubelet refused or stopped.
func (s *subject) rejected() *Finding {
	status := &s.Pod.Status
	if status.Reason == "" || status.Phase == corev1.PodRunning {
		return nil
	}
	w := kubeletWordings.lookUp("^" + status.Reason + ": " + status.Message)
	if w == nil {
		return nil
	}
	return s.conclude(clue{w, status.Reason, cmp.Or(status.Message, status.Reason)}, "")
}
