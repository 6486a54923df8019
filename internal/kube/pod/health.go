package pod

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/kube/share"
)

// Health is as much of a pod's status as it takes to tell whether the pod is failing.
type Health struct {
	Ready bool
	// InInit means that the init containers have not finished.
	InInit bool
	// Error is Kubernetes' reason for a container that has crashed or cannot start, in a pod that is not ready.
	Error string
	// UnreadySince is zero if the pod is ready, or is being held back or given time on purpose.
	UnreadySince time.Time
}

// Waiting for any other reason is part of a normal start.
var errorReasons = []string{
	"CrashLoopBackOff", "RunContainerError", "CreateContainerError", "CreateContainerConfigError", "ErrImagePull", "ImagePullBackOff",
}

func healthOf(pod *corev1.Pod) Health {
	health := Health{UnreadySince: pod.CreationTimestamp.Time}
	for _, condition := range pod.Status.Conditions {
		switch holds := condition.Status == corev1.ConditionTrue; condition.Type {
		case corev1.PodReady:
			if holds {
				return Health{Ready: true}
			}
			if condition.LastTransitionTime.After(health.UnreadySince) {
				health.UnreadySince = condition.LastTransitionTime.Time
			}
		case corev1.PodInitialized:
			health.InInit = !holds
		default:
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && slices.Contains(errorReasons, waiting.Reason) {
			health.Error = share.String(waiting.Reason)
		} else if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
			health.Error = "Error"
		}
	}
	// A startup probe is the author's own word on how long a start may take, and the kubelet enforces it.
	starting := slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Running != nil && status.RestartCount == 0 && status.Started != nil && !*status.Started
	})
	if starting || len(pod.Spec.SchedulingGates) > 0 {
		health.UnreadySince = time.Time{}
	}
	return health
}
