package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// Of returns the Workload of a typed object of a built-in kind, with which it shares its content.
func Of(kind schema.GroupVersionKind, object metav1.Object) *Workload {
	w := &Workload{}
	w.SetGroupVersionKind(kind)
	switch o := object.(type) {
	case *appsv1.Deployment:
		w.ObjectMeta, w.Spec.Template = o.ObjectMeta, o.Spec.Template
	case *appsv1.ReplicaSet:
		w.ObjectMeta, w.Spec.Template = o.ObjectMeta, o.Spec.Template
	case *appsv1.StatefulSet:
		w.ObjectMeta, w.Spec.Template, w.Spec.VolumeClaimTemplates = o.ObjectMeta, o.Spec.Template, o.Spec.VolumeClaimTemplates
	case *appsv1.DaemonSet:
		w.ObjectMeta, w.Spec.Template = o.ObjectMeta, o.Spec.Template
	case *batchv1.Job:
		w.ObjectMeta, w.Spec.Template = o.ObjectMeta, o.Spec.Template
	case *batchv1.CronJob:
		w.ObjectMeta, w.Spec.JobTemplate = o.ObjectMeta, o.Spec.JobTemplate
	case *corev1.ReplicationController:
		w.ObjectMeta, w.Spec.Template = o.ObjectMeta, ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{})
	}
	return w
}
