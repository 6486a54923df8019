package triage

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
)

// readWorkload takes a built-in one. Package diagnose leaves that to this one, so that the resident runner links none of their types.
func readWorkload(object runtime.Object) diagnose.Workload {
	var m diagnose.Workload
	note := func(kind string, status corev1.ConditionStatus, reason, message string, since metav1.Time) {
		if kind == string(appsv1.ReplicaSetReplicaFailure) && status == corev1.ConditionTrue && reason == event.FailedCreate {
			m.ReplicaFailure = metav1.Condition{Type: kind, Reason: reason, Message: message, LastTransitionTime: since}
		}
	}
	switch w := object.(type) {
	case *appsv1.Deployment:
		m.PodLabels, m.Satisfied = w.Spec.Template.Labels, ptr.Deref(w.Spec.Replicas, 1) == 0
		for _, c := range w.Status.Conditions {
			note(string(c.Type), c.Status, c.Reason, c.Message, c.LastTransitionTime)
		}
	case *appsv1.ReplicaSet:
		m.PodLabels, m.Satisfied = w.Spec.Template.Labels, w.Status.Replicas >= ptr.Deref(w.Spec.Replicas, 1)
		for _, c := range w.Status.Conditions {
			note(string(c.Type), c.Status, c.Reason, c.Message, c.LastTransitionTime)
		}
	case *corev1.ReplicationController:
		m.PodLabels, m.Satisfied = w.Spec.Selector, w.Status.Replicas >= ptr.Deref(w.Spec.Replicas, 1)
		for _, c := range w.Status.Conditions {
			note(string(c.Type), c.Status, c.Reason, c.Message, c.LastTransitionTime)
		}
	case *appsv1.StatefulSet:
		// It does not write its status while a creation fails, and may be counting a pod that has gone.
		m.PodLabels, m.Satisfied = w.Spec.Template.Labels, w.Status.ReadyReplicas >= ptr.Deref(w.Spec.Replicas, 1)
	case *appsv1.DaemonSet:
		m.PodLabels = w.Spec.Template.Labels
		m.Satisfied = w.Status.ObservedGeneration >= w.Generation && w.Status.UpdatedNumberScheduled >= w.Status.DesiredNumberScheduled &&
			w.Status.ObservedGeneration > 0
	case *batchv1.Job:
		m.PodLabels = w.Spec.Template.Labels
		m.Satisfied = ptr.Deref(w.Spec.Suspend, false) || w.Status.Active >= ptr.Deref(w.Spec.Parallelism, 1)
		for _, c := range w.Status.Conditions {
			switch {
			case c.Status != corev1.ConditionTrue:
			case c.Type == batchv1.JobComplete:
				m.Satisfied = true
			case c.Type == batchv1.JobFailed:
				m.Satisfied, m.Failed = true, metav1.Condition{Type: string(c.Type), Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime}
			}
		}
	}
	return m
}
