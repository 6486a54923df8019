package inject

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// Preview is what would become of the pods and workloads in some files.
type Preview struct {
	Items []Item
	// Warnings are about the files as a whole.
	Warnings []string
}

// Item is a pod or a workload.
type Item struct {
	Object    *manifest.Object
	Namespace string
	// Before and After are the object in JSON. A workload's template shows what its pods would get.
	Before, After []byte
	preset.Result
}

// Run applies the presets among the objects to the pods and workloads among them.
func Run(objects []manifest.Object, options Options) (Preview, error) {
	w, err := newWorld(objects, options)
	if err != nil {
		return Preview{}, err
	}
	var items []Item
	for i := range objects {
		item, hasPods, err := w.preview(&objects[i])
		if err != nil {
			return Preview{}, err
		}
		if hasPods {
			items = append(items, item)
		}
	}
	if len(w.presets) == 0 {
		w.warnings = append(w.warnings, "the files hold no PodPreset or ClusterPodPreset")
	}
	if len(items) == 0 {
		w.warnings = append(w.warnings, "the files hold no pod or workload")
	} else {
		w.warnings = append(w.warnings, w.idlePresets(items)...)
	}
	return Preview{Items: items, Warnings: w.warnings}, nil
}

// idlePresets warns of those that select nothing, most often because the workloads name no namespace.
func (w *world) idlePresets(items []Item) []string {
	var warnings []string
	for key, p := range w.presets {
		if slices.ContainsFunc(items, func(item Item) bool { return slices.Contains(item.Selected, p) }) {
			continue
		}
		warning := p.ID.Describe() + " selects nothing in the files"
		if key.Namespace != "" && !slices.ContainsFunc(items, func(item Item) bool { return item.Namespace == key.Namespace }) {
			warning += fmt.Sprintf(": it is in namespace %s, and no pod or workload is (see --namespace)", key.Namespace)
		}
		warnings = append(warnings, warning)
	}
	slices.Sort(warnings)
	return warnings
}

func (w *world) preview(object *manifest.Object) (item Item, hasPods bool, err error) {
	var raw unstructured.Unstructured
	if err := utiljson.Unmarshal(object.JSON, &raw.Object); err != nil {
		return item, false, object.Errorf("%w", err)
	}
	kind := object.GroupVersionKind()
	raw.SetGroupVersionKind(kind)
	item = Item{Object: object, Namespace: w.namespaceOf(object)}

	var path []string
	var patch []preset.Operation
	if kind.GroupKind() == (schema.GroupKind{Kind: "Pod"}) {
		patch, err = w.previewPod(&item)
	} else {
		path = workload.TemplatePath(kind.GroupKind())
		containers, _, _ := unstructured.NestedFieldNoCopy(raw.Object, append(path, "spec", "containers")...)
		if containers == nil && !workload.IsBuiltIn(kind.GroupKind()) {
			return item, false, nil
		}
		patch, err = w.previewWorkload(&item)
	}
	if err != nil {
		return item, false, err
	}
	item.Before, err = json.Marshal(raw.Object)
	if err == nil {
		item.After, err = applyAt(raw.Object, path, patch)
	}
	if err != nil {
		return item, false, object.Errorf("%w", err)
	}
	return item, true, nil
}

func (w *world) previewPod(item *Item) ([]preset.Operation, error) {
	pod := &corev1.Pod{}
	if err := item.Object.Decode(pod); err != nil {
		return nil, err
	}
	if len(pod.Spec.Containers) == 0 {
		return nil, item.Object.Errorf("spec.containers is missing or empty")
	}
	pod.Namespace = item.Namespace
	item.Result = w.apply(pod, nil)
	return preset.Patch(pod, item.Pod), nil
}

func (w *world) previewWorkload(item *Item) ([]preset.Operation, error) {
	parent := &workload.Workload{}
	if err := item.Object.Decode(parent); err != nil {
		return nil, err
	}
	kind := parent.GroupVersionKind()
	if len(parent.Template().Spec.Containers) == 0 {
		return nil, item.Object.Errorf("%s.spec.containers is missing or empty", strings.Join(workload.TemplatePath(kind.GroupKind()), "."))
	}
	parent.Namespace = item.Namespace
	pod, firstOwner := parent.Pod(), &parent.ObjectMeta
	pod.OwnerReferences = []metav1.OwnerReference{owner.ControllerRef(kind, parent)}
	if kind, labels, ok := parent.Intermediate(); ok {
		firstOwner = &metav1.ObjectMeta{Name: parent.Name + "-*", Labels: labels, OwnerReferences: pod.OwnerReferences}
		pod.OwnerReferences = []metav1.OwnerReference{owner.ControllerRef(kind, firstOwner)}
	}
	item.Result = w.apply(pod, firstOwner)
	return preset.Patch(parent.AsTemplate(pod), parent.AsTemplate(item.Pod)), nil
}
