package pod

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StableRun is how long a container must run for the kubelet to forget its earlier crashes.
const StableRun = 10 * time.Minute

// Lost reports whether a container went with its node or runtime.
func Lost(end *corev1.ContainerStateTerminated) bool {
	return end.Reason == "Unknown" || end.Reason == "ContainerStatusUnknown"
}

// Stranded names a container that was created and will never start, or is "". That is what a node or runtime leaves that
// goes down between the two: the kubelet makes no second sandbox for a pod that has containers and is never restarted.
func Stranded(pod *corev1.Pod) string {
	noSandbox := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReadyToStartContainers && c.Status == corev1.ConditionFalse
	})
	if !noSandbox || pod.Spec.RestartPolicy != corev1.RestartPolicyNever || Finished(pod) {
		return ""
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		// The kubelet gives a reason for any other wait.
		if status.State.Waiting != nil && status.State.Waiting.Reason == "" {
			return status.Name
		}
	}
	return ""
}

// RunTime returns how long a container ran.
func RunTime(end *corev1.ContainerStateTerminated) time.Duration {
	// A container that never ran has the epoch as its start.
	if end.StartedAt.Unix() <= 0 {
		return 0
	}
	return max(end.FinishedAt.Sub(end.StartedAt.Time), 0)
}

// CrashLooping reports whether a running container's last run was short and not its only one, as in a crash loop.
func CrashLooping(status *corev1.ContainerStatus) bool {
	end := status.LastTerminationState.Terminated
	return end != nil && !Lost(end) && RunTime(end) < StableRun && (status.RestartCount > 1 || !status.Ready)
}

// DeletionRequested returns when a terminating pod was told to end. Its deletion timestamp is later, and may lie ahead.
func DeletionRequested(pod metav1.Object) time.Time {
	var grace time.Duration
	if seconds := pod.GetDeletionGracePeriodSeconds(); seconds != nil {
		grace = time.Duration(*seconds) * time.Second
	}
	return pod.GetDeletionTimestamp().Add(-grace)
}

// Finished reports whether none of a pod's containers runs, or ever will.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
