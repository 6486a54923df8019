package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Sign is Kubernetes' own reason and message for one aspect of a stuck pod. It is empty if that aspect is fine.
type Sign struct{ Container, Reason, Message string }

// Signs are the aspects that OpenShift's installer state controller reports.
type Signs struct{ Pending, Waiting, Networking Sign }

// SignsOf returns the signs of a pod with a finding.
func SignsOf(pod *corev1.Pod, f *Finding) Signs {
	s := &subject{Case: Case{Pod: pod}}
	signs := Signs{Networking: f.networking}
	if scheduled := s.condition(corev1.PodScheduled); pod.Status.Phase == corev1.PodPending {
		if pod.Status.Reason != "" {
			signs.Pending = Sign{Reason: pod.Status.Reason, Message: display(pod.Status.Message)}
		} else if scheduled.Status == corev1.ConditionFalse {
			signs.Pending = Sign{Reason: scheduled.Reason, Message: display(scheduled.Message)}
		}
	}

	waiting := slices.DeleteFunc(s.statuses(), func(c corev1.ContainerStatus) bool { return c.State.Waiting == nil || c.State.Waiting.Reason == "" })
	own := slices.IndexFunc(waiting, func(c corev1.ContainerStatus) bool { return c.Name == f.Container })
	switch {
	case f.Looping:
		// It waits for most of the time, and a sign that followed its restarts would flap.
		signs.Waiting = Sign{Container: f.Container, Reason: crashLoop, Message: f.Message}
	case len(waiting) > 0 && pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed:
		c := waiting[max(own, 0)]
		signs.Waiting = Sign{Container: c.Name, Reason: c.State.Waiting.Reason, Message: display(cmp.Or(c.State.Waiting.Message, c.State.Waiting.Reason))}
	}
	return signs
}
