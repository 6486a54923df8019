package statefulset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// serving returns the revision that the pods may have, or nil if there is none yet. Without the annotation, as just
// after the opt-in, it is the one that they have.
func (w *Workload) serving() *revision {
	if r := w.named(w.Annotations[v1.ServingAnnotation]); r != nil {
		return r
	}
	if t := w.target; t != nil && t.served() && (t.pods > 0 || len(w.pods) == 0) {
		return t
	}
	return w.previous()
}

func (w *Workload) held() bool { return w.target == nil || w.serving() != w.target }

func (w *Workload) firstOrdinal() int {
	return int(ptr.Deref(w.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
}

func (w *Workload) ordinalOf(pod *corev1.Pod) int {
	ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, w.Name+"-")) // The controller owns no pod with another name.
	return ordinal
}

// isMember is false for a pod that scaling down removes.
func (w *Workload) isMember(pod *corev1.Pod) bool {
	at := w.ordinalOf(pod) - w.firstOrdinal()
	return at >= 0 && at < int(w.replicas())
}

// Keeps reports whether the controller must not delete a running pod.
func (w *Workload) Keeps(pod *corev1.Pod) bool {
	// If it wants to replace one that is up to date, it has not seen the template come back yet.
	return w.isMember(pod) && (w.held() || !w.IsOld(pod))
}

// ErrNothingServes is for a pod of a StatefulSet whose first rollout is held.
var ErrNothingServes = errors.New("no revision has been released yet")

// Admit returns what a pod that the controller creates is to be: itself, or the same member at the revision that serves.
func (w *Workload) Admit(pod *corev1.Pod) (*corev1.Pod, error) {
	own, serving := w.named(revisionOf(pod)), w.serving()
	switch {
	case own == nil:
		return nil, fmt.Errorf("its revision %q is not known", revisionOf(pod))
	// The controller chooses an earlier one below a partition.
	case own == serving, own != w.target && own.served():
		return pod, nil
	case serving == nil:
		return nil, ErrNothingServes
	}
	return w.rewrite(pod, own, serving)
}

// rewrite changes only what differs between the two templates. So the pod keeps its identity, its claims, and what
// earlier webhooks have added. The API server's own plugins run again.
func (w *Workload) rewrite(pod *corev1.Pod, from, to *revision) (*corev1.Pod, error) {
	encode := func(r *revision) []byte {
		template := w.withoutClaims(&r.template)
		template.Spec.Hostname, template.Spec.Subdomain = "", ""
		metadata := metav1.ObjectMeta{Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations), Finalizers: template.Finalizers}
		metav1.SetMetaDataLabel(&metadata, appsv1.ControllerRevisionHashLabelKey, r.Name)
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Pod{ObjectMeta: metadata, Spec: template.Spec}) // A pod always converts.
		encoded, _ := json.Marshal(withEmptyLists(fields))
		return encoded
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(encode(from), encode(to), corev1.Pod{})
	if err != nil {
		return nil, err
	}
	encoded, _ := json.Marshal(pod) // It came from JSON.
	if encoded, err = strategicpatch.StrategicMergePatch(encoded, patch, corev1.Pod{}); err != nil {
		return nil, err
	}
	next := &corev1.Pod{}
	if err := json.Unmarshal(encoded, next); err != nil {
		return nil, err
	}
	// The plugins refuse a pod for which they would work these out differently.
	if from.template.Spec.PriorityClassName != to.template.Spec.PriorityClassName {
		next.Spec.Priority, next.Spec.PreemptionPolicy = to.template.Spec.Priority, to.template.Spec.PreemptionPolicy
	}
	if !ptr.Equal(from.template.Spec.RuntimeClassName, to.template.Spec.RuntimeClassName) {
		next.Spec.Overhead = to.template.Spec.Overhead
	}
	return next, nil
}

// withEmptyLists keeps a patch from removing a whole list that only one template has, and with it the claims or what
// others have added to it.
func withEmptyLists(pod map[string]any) map[string]any {
	fill := func(object any, empty any, keys ...string) {
		fields, _ := object.(map[string]any)
		for _, key := range keys {
			if fields[key] == nil {
				fields[key] = empty
			}
		}
	}
	fill(pod["metadata"], map[string]any{}, "annotations")
	fill(pod["spec"], []any{}, "volumes", "initContainers", "imagePullSecrets")
	for _, list := range []string{"initContainers", "containers"} {
		containers, _, _ := unstructured.NestedFieldNoCopy(pod, "spec", list)
		items, _ := containers.([]any)
		for _, container := range items {
			fill(container, []any{}, "env", "volumeMounts")
		}
	}
	return pod
}
