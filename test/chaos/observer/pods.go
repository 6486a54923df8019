package observer

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// controller returns an empty reference for a bare pod.
func controller(object metav1.Object) metav1.OwnerReference {
	if ref := metav1.GetControllerOf(object); ref != nil {
		return *ref
	}
	return metav1.OwnerReference{}
}

func variable(pod *corev1.Pod, name string) string {
	for _, v := range pod.Spec.Containers[0].Env {
		if v.Name == name {
			return v.Value
		}
	}
	return ""
}

func ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// exit returns how the pod's container ended, or nil.
func exit(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	if len(pod.Status.ContainerStatuses) == 0 {
		return nil
	}
	return pod.Status.ContainerStatuses[0].State.Terminated
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// atWork returns the pods that have the same value of a label and may still be running.
func (o *Observer) atWork(like *corev1.Pod, label string) (pods []*corev1.Pod) {
	for _, pod := range all[*corev1.Pod](o) {
		if pod.Labels[label] == like.Labels[label] && !finished(pod) && exit(pod) == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}
