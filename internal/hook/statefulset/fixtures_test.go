package statefulset

import (
	"encoding/json"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// A world is the StatefulSet db, with a claim template data. Its revisions are named after their image.
type world struct {
	set       appsv1.StatefulSet
	revisions []appsv1.ControllerRevision
	pods      []corev1.Pod
	runs      []v1.HookRun
}

func template(image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image, VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}}}}}
}

// newWorld takes revisions such as "a=1", with the label after the sign, of which the last is the template's. The pods
// are given by their revisions in the order of their ordinals, with a ! for one that is not ready, and !! if it crashes.
func newWorld(revisions, serving, pods string) *world {
	w := &world{set: appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db", UID: "db", Annotations: map[string]string{v1.HooksAnnotation: "h", v1.ServingAnnotation: serving}}}}
	w.set.Spec.Replicas, w.set.Spec.VolumeClaimTemplates = new(int32(3)), []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}}
	for text := range strings.FieldsSeq(revisions) {
		name, label, labelled := strings.Cut(text, "=")
		w.set.Spec.Template = template(name)
		w.addRevision(name)
		if labelled {
			w.revisions[len(w.revisions)-1].Labels = map[string]string{v1.ReleasedLabel: label}
		}
	}
	for ordinal, text := range strings.Fields(pods) {
		pod := w.pod(ordinal, strings.TrimRight(text, "!"))
		if strings.HasSuffix(text, "!!") {
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}}}}
		}
		if !strings.HasSuffix(text, "!") {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			w.set.Status.AvailableReplicas++
		}
		if text == w.set.Spec.Template.Spec.Containers[0].Image {
			w.set.Status.UpdatedReplicas++
		}
		w.set.Status.Replicas++
		w.pods = append(w.pods, *pod)
	}
	return w
}

// addRevision makes one of the present template.
func (w *world) addRevision(name string) {
	data, _ := json.Marshal(appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Template: w.set.Spec.Template}})
	w.revisions = append(w.revisions, appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{v1.HooksAnnotation: "h"}, OwnerReferences: w.owned()},
		Data:       runtime.RawExtension{Raw: data}, Revision: int64(len(w.revisions) + 1),
	})
}

func (w *world) owned() []metav1.OwnerReference {
	return []metav1.OwnerReference{owner.ControllerRef(workload.StatefulSet, &w.set)}
}

func (w *world) pod(ordinal int, revision string) *corev1.Pod {
	pod := &corev1.Pod{Spec: template(revision).Spec, ObjectMeta: metav1.ObjectMeta{
		Name: fmt.Sprint("db-", ordinal), OwnerReferences: w.owned(), Labels: map[string]string{appsv1.ControllerRevisionHashLabelKey: revision},
	}}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-" + pod.Name}}}}
	return pod
}

func (w *world) read() *Workload { return New(&w.set, w.revisions, w.pods, w.runs) }
