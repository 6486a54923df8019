package podrun

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// MainAnnotation names the container whose exit decides. It is kubectl's, so that kubectl logs shows the same one.
const MainAnnotation = "kubectl.kubernetes.io/default-container"

// AbandonAfter is when a pod that is still terminating, as on a dead node, stops holding up a check or a post hook.
const AbandonAfter = time.Minute

// Prepare makes a pod end by itself, whatever becomes of the operator.
func Prepare(pod *corev1.Pod, run Run) {
	pod.Namespace, pod.Name, pod.GenerateName = run.Owner.GetNamespace(), run.Pod, ""
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	// A container's own policy would come before the pod's.
	for i := range pod.Spec.Containers {
		pod.Spec.Containers[i].RestartPolicy, pod.Spec.Containers[i].RestartPolicyRules = nil, nil
	}
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; !kubepod.IsSidecar(c) {
			c.RestartPolicy, c.RestartPolicyRules = nil, nil
		}
	}
	// The kubelet counts from when it gets the pod, so this is never sooner than the run's own deadline.
	seconds := int64(run.Deadline.Sub(run.StartTime.Time).Seconds())
	if own := pod.Spec.ActiveDeadlineSeconds; own == nil || *own > seconds {
		pod.Spec.ActiveDeadlineSeconds = &seconds
	}
	// Injectors may put their containers first.
	if !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == pod.Annotations[MainAnnotation] }) {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, MainAnnotation, pod.Spec.Containers[0].Name)
	}
}

// MainState returns the state of the container whose exit decides.
func MainState(pod *corev1.Pod) corev1.ContainerState {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == pod.Annotations[MainAnnotation] {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

// Started reports whether there is a pod, and its main container has got to run.
func Started(pod *corev1.Pod) bool {
	if pod == nil {
		return false
	}
	state := MainState(pod)
	// One that could not be started has ended at no time, or at the start of Unix time.
	return state.Running != nil || (state.Terminated != nil && state.Terminated.StartedAt.Unix() > 0)
}

// Culprit returns the container whose log is of most interest.
func Culprit(pod *corev1.Pod) (name string, previous, ran bool) {
	if state := MainState(pod); state.Running != nil || state.Terminated != nil {
		return pod.Annotations[MainAnnotation], false, true
	}
	for _, status := range slices.Backward(pod.Status.InitContainerStatuses) {
		if status.State.Waiting == nil || status.LastTerminationState.Terminated != nil {
			return status.Name, status.State.Waiting != nil, true
		}
	}
	return "", false, false
}

// Stem returns the start of a name, at most so long and fit for a host name, with a mark of the UID. So the pods of two
// owners never share a name, even if those have had the same one.
func Stem(name string, uid types.UID, length int) string {
	const markLength = 5
	sum := sha256.Sum256([]byte(uid))
	name = strings.ReplaceAll(name[:min(len(name), length-markLength-1)], ".", "-")
	return strings.TrimRight(name, "-") + "-" + hex.EncodeToString(sum[:])[:markLength]
}

// LabelValue cuts a name to fit a label.
func LabelValue(name string) string { return strings.TrimRight(name[:min(len(name), 63)], ".-") }
