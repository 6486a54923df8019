// Package inject shows what the presets in some files do to the pods and workloads in them, without a cluster.
package inject

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/preset"
)

// Options stand in for what a cluster would know.
type Options struct {
	// Namespace is that of the objects that name none.
	Namespace string
	Exempt    []string
}

// world is the cluster that the files describe. As with kubectl apply, the last of two objects with one name counts.
type world struct {
	Options
	presets  map[types.NamespacedName]*preset.Preset
	objects  map[objectKey]*metav1.ObjectMeta
	warnings []string
	// unlabelled holds the namespaces whose labels were needed and are not in the files.
	unlabelled sets.Set[string]
}

type objectKey struct {
	kind            schema.GroupKind
	namespace, name string
}

var (
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
	errNotInFiles = errors.New("it is not in the files")
)

func newWorld(objects []manifest.Object, options Options) (*world, error) {
	w := &world{
		Options: options, unlabelled: sets.New[string](),
		presets: map[types.NamespacedName]*preset.Preset{}, objects: map[objectKey]*metav1.ObjectMeta{},
	}
	var errs []error
	for i := range objects {
		object := &objects[i]
		kind := object.GroupVersionKind().GroupKind()
		switch {
		case kind.Group == v1.GroupVersion.Group:
			errs = append(errs, w.addPreset(object))
		case kind == namespaceKind:
			w.objects[objectKey{kind, "", object.Name}] = &object.ObjectMeta
		case kind.Kind == v1.PodPresetKind, kind.Kind == v1.ClusterPodPresetKind:
			w.warnings = append(w.warnings, object.Errorf("ignored, because its apiVersion is not %s", v1.GroupVersion).Error())
		case kind == schema.GroupKind{Kind: "LimitRange"}:
			w.warnings = append(w.warnings, object.Errorf("not applied here; in a cluster its defaults come before those of presets").Error())
		default:
			w.objects[objectKey{kind, w.namespaceOf(object), object.Name}] = &object.ObjectMeta
		}
	}
	return w, errors.Join(errs...)
}

func (w *world) namespaceOf(object *manifest.Object) string {
	return cmp.Or(object.Namespace, w.Namespace)
}

var ours = sync.OnceValue(scheme.New)

func (w *world) addPreset(object *manifest.Object) error {
	var key types.NamespacedName
	switch {
	case object.APIVersion != v1.GroupVersion.String():
		return object.Errorf("apiVersion must be %s", v1.GroupVersion)
	case object.Kind == v1.PodPresetKind:
		key.Namespace = w.namespaceOf(object)
	case !ours().Recognizes(object.GroupVersionKind()):
		return object.Errorf("%s has no such kind", v1.GroupVersion)
	case object.Kind != v1.ClusterPodPresetKind:
		return nil
	}
	decoded := preset.Blank(key)
	if err := object.DecodeStrict(decoded); err != nil {
		return err
	}
	decoded.SetNamespace(key.Namespace)
	p, invalid := preset.Compile(decoded)
	var errs []error
	for _, err := range invalid {
		errs = append(errs, object.Errorf("%w", err))
	}
	if p != nil {
		w.presets[p.Key()] = p
		for _, advice := range p.Advise() {
			w.warnings = append(w.warnings, object.Errorf("%s", advice).Error())
		}
	}
	return errors.Join(errs...)
}

// apply does what the webhook would. The pod's first owner need not be in the files, if it is given.
func (w *world) apply(pod *corev1.Pod, firstOwner *metav1.ObjectMeta) preset.Result {
	if slices.Contains(w.Exempt, pod.Namespace) {
		return preset.Result{Pod: pod, Warnings: []preset.Warning{{Message: fmt.Sprintf("namespace %s is exempt from presets", pod.Namespace)}}}
	}
	presets := slices.SortedFunc(maps.Values(w.presets), func(a, b *preset.Preset) int { return cmp.Compare(a.ID, b.ID) })
	around := preset.Surroundings{Namespace: w.namespaceLabels(pod.Namespace, presets)}
	presets = slices.DeleteFunc(presets, func(p *preset.Preset) bool { return !p.Covers(around.Namespace) })
	around.Ancestors = owner.Trace(pod.OwnerReferences, func(ref metav1.OwnerReference) (*metav1.ObjectMeta, error) {
		if parent := firstOwner; parent != nil {
			firstOwner = nil
			return parent, nil
		}
		if parent, ok := w.objects[objectKey{owner.KindOf(ref), pod.Namespace, ref.Name}]; ok {
			return parent, nil
		}
		return nil, errNotInFiles
	})
	return preset.Apply(pod, presets, around)
}

func (w *world) namespaceLabels(name string, presets []*preset.Preset) labels.Set {
	byName := labels.Set{corev1.LabelMetadataName: name}
	if namespace, ok := w.objects[objectKey{namespaceKind, "", name}]; ok {
		return labels.Merge(namespace.Labels, byName)
	}
	for _, p := range presets {
		if need := needForLabels(p, byName); need != "" && !w.unlabelled.Has(name) {
			w.unlabelled.Insert(name)
			w.warnings = append(w.warnings, fmt.Sprintf("%s %s, but Namespace %s is not in the files and is taken to have no labels", p.ID.Describe(), need, name))
		}
	}
	return byName
}

func needForLabels(p *preset.Preset, byName labels.Set) string {
	switch {
	case p.NeedsNamespaceLabels():
		return "selects namespaces by label"
	case p.CopiesNamespaceLabels() && p.Covers(byName):
		return "copies labels from the namespace"
	}
	return ""
}
