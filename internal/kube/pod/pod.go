// Package pod keeps as much of a pod as podsteward reads. A whole one takes many kilobytes; whoever needs more fetches it.
package pod

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/share"
)

// ReloaderDomain is in the keys of Stakater Reloader's annotations.
const ReloaderDomain = "reloader.stakater.com/"

// Pod is what is kept of a pod. It is shared, and must not be changed.
type Pod struct {
	// ObjectMeta has no managed fields or finalizers, and only the annotations that podsteward reads: any that is "true"
	// may be an opt-out.
	metav1.ObjectMeta
	Phase  corev1.PodPhase
	Health Health
	// Ended is zero unless the pod has finished.
	Ended time.Time
	// Symptoms is nil if nothing is wrong with the pod.
	Symptoms *Symptoms

	// up is in seconds since the epoch, which is a third of the size of a time.
	up int64

	// Digest stands for the spec in the operator's cache. coverage.Slim sets it.
	Digest uint64
	// template keeps the shared metadata on offer to other pods.
	template *template
}

// Active reports whether the pod has neither finished nor begun to terminate.
func (p *Pod) Active() bool {
	return p.DeletionTimestamp == nil && p.Phase != corev1.PodSucceeded && p.Phase != corev1.PodFailed
}

// UpSince returns since when a pod that is ready has been so, without a restart.
func (p *Pod) UpSince() time.Time { return time.Unix(p.up, 0) }

func upSince(pod *corev1.Pod) int64 {
	since := pod.CreationTimestamp.Unix()
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			since = max(since, condition.LastTransitionTime.Unix())
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			if running := statuses[i].State.Running; running != nil {
				since = max(since, running.StartedAt.Unix())
			}
		}
	}
	return since
}

// Slim keeps the fields that are in use.
func Slim(pod *corev1.Pod) *Pod {
	slim := &Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:         share.String(pod.Namespace),
			Name:              pod.Name,
			UID:               pod.UID,
			ResourceVersion:   pod.ResourceVersion,
			CreationTimestamp: pod.CreationTimestamp,
			DeletionTimestamp: pod.DeletionTimestamp,
			Labels:            pod.Labels,
			OwnerReferences:   pod.OwnerReferences,
		},
		Phase:    share.String(pod.Status.Phase),
		Health:   healthOf(pod),
		Ended:    endOf(pod),
		Symptoms: symptomsOf(pod),
		up:       upSince(pod),
	}
	for key, value := range pod.Annotations {
		if strings.HasPrefix(key, v1.GroupVersion.Group+"/") || key == corev1.MirrorPodAnnotationKey || value == "true" || strings.Contains(key, ReloaderDomain) {
			metav1.SetMetaDataAnnotation(&slim.ObjectMeta, share.String(key), share.String(value))
		}
	}
	slim.share()
	return slim
}

// endOf falls back on the last thing that is known to have happened to a finished pod.
func endOf(pod *corev1.Pod) (end time.Time) {
	if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
		return end
	}
	note := func(t metav1.Time) {
		if t.After(end) {
			end = t.Time
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.State.Terminated != nil {
			note(status.State.Terminated.FinishedAt)
		}
	}
	if end.Unix() <= 0 {
		note(pod.CreationTimestamp)
		for _, condition := range pod.Status.Conditions {
			note(condition.LastTransitionTime)
		}
	}
	return end
}
