package observer

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BareLabel marks the pods that were given no owner on purpose.
const BareLabel = "bare"

// A podWatch must have no selector, and the only pods that are stuck for good must be bare.
type podWatch struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		StuckPods int
		Pods      []struct{ Name, Owner, Cause string }
	}
}

// Unsettled returns what has yet to converge. Each check must have started a run since a time, and ended it.
func (o *Observer) Unsettled(since time.Time) (left []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, object := range o.objects {
		why := o.unsettled(object, since)
		if ref := controller(object); ref.UID != "" && o.objects[ref.UID] == nil {
			why = "its owner has gone"
		}
		if why != "" {
			left = append(left, fmt.Sprintf("%T %s: %s", object, object.GetName(), why))
		}
	}
	slices.Sort(left)
	return left
}

func (o *Observer) unsettled(object metav1.Object, since time.Time) string {
	switch object := object.(type) {
	case *corev1.Pod:
		return o.unsettledPod(object)
	case *appsv1.Deployment:
		if s, wanted := object.Status, *object.Spec.Replicas; s.ObservedGeneration < object.Generation || s.UpdatedReplicas != wanted || s.Replicas != wanted {
			return "its rollout is not complete"
		}
	case *appsv1.ReplicaSet:
		if object.Status.ReadyReplicas != *object.Spec.Replicas {
			return "it is short of ready pods"
		}
	case *appsv1.StatefulSet:
		if object.Status.ReadyReplicas != *object.Spec.Replicas {
			return "it is short of ready pods"
		}
	case *hookRun:
		if !slices.Contains([]string{"Succeeded", "Failed", "Superseded"}, object.Status.Phase) || controller(object).UID == "" {
			return "it has not ended, or has no owner"
		}
	case *check:
		if runs := object.Status.Runs; len(runs) == 0 || runs[0].StartTime.Time.Before(since) {
			return "it has no new result"
		}
	case *preset:
		counted := object.Status.Pods
		if current, outOfDate := o.count(object); counted.Current != current || counted.Missed+counted.Outdated != outOfDate {
			return fmt.Sprintf("it counts %+v, where %d are current and %d out of date", counted, current, outOfDate)
		}
	case *podWatch:
		stuck := slices.DeleteFunc(all[*corev1.Pod](o), func(pod *corev1.Pod) bool { return pod.Labels[BareLabel] == "" || ready(pod) })
		if object.Status.StuckPods != len(stuck) {
			return fmt.Sprintf("it lists %d pods, where %d are stuck: %v", object.Status.StuckPods, len(stuck), object.Status.Pods)
		}
	}
	return ""
}

func (o *Observer) unsettledPod(pod *corev1.Pod) string {
	switch owner := controller(pod).Kind; {
	case owner == "" && pod.Labels[BareLabel] == "":
		return "it has no owner"
	case owner == "", owner == "SyntheticCheck", owner == "HookRun" && finished(pod), owner == "Job" && finished(pod) && o.jobGoesOn(pod):
		return ""
	case !ready(pod):
		return "it is not ready, or has not been cleaned up"
	case !o.current(pod):
		return "it is out of date"
	}
	return ""
}

func (o *Observer) count(p *preset) (current, outOfDate int) {
	for _, pod := range all[*corev1.Pod](o) {
		switch {
		case pod.DeletionTimestamp != nil, finished(pod), !slices.Contains(o.selecting(pod.Namespace, pod.Labels), p):
		case p.isIn(pod):
			current++
		default:
			outOfDate++
		}
	}
	return current, outOfDate
}

// Remains names the pods and HookRuns that are left, apart from bare pods.
func (o *Observer) Remains() (names []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, object := range o.objects {
		switch object.(type) {
		case *corev1.Pod, *hookRun:
			if object.GetLabels()[BareLabel] == "" {
				names = append(names, object.GetName())
			}
		}
	}
	return names
}
