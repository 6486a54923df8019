// Package workload knows which pods Kubernetes' controllers make from a workload. It is pure.
package workload

import (
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The built-in kinds that make pods.
var (
	Deployment            = appsv1.SchemeGroupVersion.WithKind("Deployment")
	ReplicaSet            = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	StatefulSet           = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	DaemonSet             = appsv1.SchemeGroupVersion.WithKind("DaemonSet")
	Job                   = batchv1.SchemeGroupVersion.WithKind("Job")
	CronJob               = batchv1.SchemeGroupVersion.WithKind("CronJob")
	ReplicationController = corev1.SchemeGroupVersion.WithKind("ReplicationController")

	BuiltIn = []schema.GroupVersionKind{Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, CronJob, ReplicationController}
)

// IsBuiltIn reports whether a kind is one of them.
func IsBuiltIn(kind schema.GroupKind) bool {
	return slices.ContainsFunc(BuiltIn, func(builtIn schema.GroupVersionKind) bool { return builtIn.GroupKind() == kind })
}

// RolledOut reports whether a Deployment has exactly this many pods, all up to date and available.
func RolledOut(d *appsv1.Deployment, replicas int32) bool {
	s := &d.Status
	return s.ObservedGeneration >= d.Generation && s.UpdatedReplicas == replicas && s.Replicas == replicas && s.AvailableReplicas == replicas
}

// Workload has the fields that bear on the pods of any kind with a pod template in the usual place.
type Workload struct {
	metav1.PartialObjectMetadata `json:",inline"`
	Spec                         Spec `json:"spec"`
}

// Spec joins the specs of all kinds.
type Spec struct {
	Template             corev1.PodTemplateSpec         `json:"template"`
	JobTemplate          batchv1.JobTemplateSpec        `json:"jobTemplate"`
	VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
}

// DeepCopyObject makes a Workload a runtime.Object.
func (w *Workload) DeepCopyObject() runtime.Object {
	clone := &Workload{PartialObjectMetadata: *w.DeepCopy(), Spec: Spec{
		Template: *w.Spec.Template.DeepCopy(), JobTemplate: *w.Spec.JobTemplate.DeepCopy(),
	}}
	for _, claim := range w.Spec.VolumeClaimTemplates {
		clone.Spec.VolumeClaimTemplates = append(clone.Spec.VolumeClaimTemplates, *claim.DeepCopy())
	}
	return clone
}

// TemplatePath returns where a kind keeps its pod template, if it has one.
func TemplatePath(kind schema.GroupKind) []string {
	if kind == CronJob.GroupKind() {
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

func (w *Workload) is(kind schema.GroupVersionKind) bool {
	return w.GroupVersionKind().GroupKind() == kind.GroupKind()
}

// Template returns the pod template.
func (w *Workload) Template() *corev1.PodTemplateSpec {
	if w.is(CronJob) {
		return &w.Spec.JobTemplate.Spec.Template
	}
	return &w.Spec.Template
}

// Pod returns a pod as the workload's controller would create it, as far as that is known beforehand. It has no owner.
func (w *Workload) Pod() *corev1.Pod {
	template := w.Template().DeepCopy()
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.Namespace, GenerateName: w.Name + "-", Labels: template.Labels, Annotations: template.Annotations,
	}}
	if w.is(Job) {
		for _, key := range []string{"job-name", batchv1.JobNameLabel} {
			if !metav1.HasLabel(pod.ObjectMeta, key) {
				metav1.SetMetaDataLabel(&pod.ObjectMeta, key, w.Name)
			}
		}
	}
	for _, claim := range w.Spec.VolumeClaimTemplates {
		if !hasVolume(&pod.Spec, claim.Name) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + w.Name + "-0"},
			}})
		}
	}
	return pod
}

// AsTemplate takes out of a pod what Pod added to the template.
func (w *Workload) AsTemplate(pod *corev1.Pod) *corev1.Pod {
	template, added := w.Template(), w.Pod()
	pod = pod.DeepCopy()
	maps.DeleteFunc(pod.Labels, func(key, _ string) bool {
		return metav1.HasLabel(added.ObjectMeta, key) && !metav1.HasLabel(template.ObjectMeta, key)
	})
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return hasVolume(&added.Spec, v.Name) && !hasVolume(&template.Spec, v.Name)
	})
	return pod
}

func hasVolume(spec *corev1.PodSpec, name string) bool {
	return slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
}

// Intermediate returns the kind and labels of the object that stands between the workload and its pods, if any does.
func (w *Workload) Intermediate() (kind schema.GroupVersionKind, labels map[string]string, ok bool) {
	switch {
	case w.is(Deployment):
		return ReplicaSet, w.Spec.Template.Labels, true
	case w.is(CronJob) && len(w.Spec.JobTemplate.Labels) > 0:
		return Job, w.Spec.JobTemplate.Labels, true
	case w.is(CronJob):
		// The API server gives a Job without labels those of its pods.
		return Job, w.Template().Labels, true
	}
	return kind, nil, false
}

// TemplateIn returns the template that a StatefulSet or DaemonSet keeps in a revision.
func TemplateIn(revision *appsv1.ControllerRevision) *corev1.PodTemplateSpec {
	var patch struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(revision.Data.Raw, &patch) // Kubernetes' own controllers wrote it.
	return &patch.Spec.Template
}
