// Package preset decides what presets do to a pod. It is pure: the webhook, the controllers and the command line fetch
// the inputs and call it, so they cannot disagree.
//
// Compile checks a preset and prepares it. Apply merges presets into a pod, and Patch turns the result into a JSON
// patch. Judge says whether a pod that already exists has its presets.
package preset

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

// ID is what a preset goes by in a pod's annotations: "NAME", or "cluster/NAME".
type ID string

const clusterPrefix = "cluster/"

// IDOf returns the ID of a preset.
func IDOf(object v1.Preset) ID {
	if _, ok := object.(*v1.ClusterPodPreset); ok {
		return ID(clusterPrefix + object.GetName())
	}
	return ID(object.GetName())
}

// IsCluster reports whether the ID is that of a ClusterPodPreset.
func (id ID) IsCluster() bool { return strings.HasPrefix(string(id), clusterPrefix) }

// Kind returns the preset's kind.
func (id ID) Kind() string {
	if id.IsCluster() {
		return v1.ClusterPodPresetKind
	}
	return v1.PodPresetKind
}

// Describe gives the kind and the name, for messages.
func (id ID) Describe() string {
	return id.Kind() + " " + strings.TrimPrefix(string(id), clusterPrefix)
}

// Preset is a valid preset of either kind, ready to be applied. It is shared between goroutines and never changed.
type Preset struct {
	ID ID
	// Hash identifies the injected content.
	Hash   string
	Object v1.Preset
	Spec   *v1.PodPresetSpec

	// content is what the preset would inject into a pod that uses no ports.
	content *v1.Injection

	namespaces  labels.Selector
	pods        labels.Selector
	ownerLabels labels.Selector
	// advice is what only a cluster could tell.
	advice []string

	// Each admission reads these of every preset, so they are together: the labels that a pod must have, and whether its
	// owners matter.
	needs   sketch
	byOwner bool
	// staging is set by Staged. The version with the last good content has none, and is of the preset that has.
	staging *staging
	of      *Preset
}

// Compile returns the preset, or all that is wrong with it. The object must not be changed afterwards.
func Compile(object v1.Preset) (*Preset, field.ErrorList) {
	if errs := validate(object); len(errs) > 0 {
		return nil, errs
	}
	spec := object.PresetSpec()
	p := &Preset{
		ID:         IDOf(object),
		Hash:       hash(&spec.Injection),
		Object:     object,
		Spec:       spec,
		namespaces: compileSelector(NamespaceSelector(object)),
		pods:       compileSelector(spec.Selector),
	}
	p.content = p.expand(cloudsql.Allocate(spec.CloudSQL, nil, nil))
	var c checker
	c.expanded(p)
	if len(c.errs) > 0 {
		return nil, c.errs
	}
	if spec.Selector != nil {
		p.needs = sketchOf(spec.Selector.MatchLabels)
	}
	if spec.Owner != nil {
		p.byOwner, p.ownerLabels = true, compileSelector(spec.Owner.Selector)
	}
	return p, nil
}

// compileSelector takes a selector that was validated. An absent one restricts nothing.
func compileSelector(selector *metav1.LabelSelector) labels.Selector {
	if selector == nil {
		return labels.Everything()
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

// compare gives the order of application: cluster presets first, then higher priority, then name.
func compare(a, b *Preset) int {
	if a.ID.IsCluster() != b.ID.IsCluster() {
		if a.ID.IsCluster() {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.Spec.Priority, a.Spec.Priority), cmp.Compare(a.ID, b.ID))
}

// Is reports whether the preset was compiled from this generation of this object, at this stage of its rollout.
func (p *Preset) Is(object v1.Preset) bool {
	return p.Object.GetUID() == object.GetUID() && p.Object.GetGeneration() == object.GetGeneration() &&
		sameStage(p.Object.PresetStatus().Rollout, object.PresetStatus().Rollout)
}

// Key returns the preset's name, and its namespace if it has one.
func (p *Preset) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: p.Object.GetNamespace(), Name: p.Object.GetName()}
}

// Reference returns a reference for Events.
func (p *Preset) Reference() *corev1.ObjectReference {
	return &corev1.ObjectReference{
		APIVersion: v1.GroupVersion.String(), Kind: p.ID.Kind(),
		Namespace: p.Object.GetNamespace(), Name: p.Object.GetName(), UID: p.Object.GetUID(),
	}
}

// Blank returns an empty preset with this name: a ClusterPodPreset if there is no namespace.
func Blank(key types.NamespacedName) v1.Preset {
	name := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}
	if key.Namespace == "" {
		return &v1.ClusterPodPreset{ObjectMeta: name}
	}
	return &v1.PodPreset{ObjectMeta: name}
}

// SetsAnnotations reports whether the preset's content has any.
func (p *Preset) SetsAnnotations() bool { return len(p.content.Annotations) > 0 }

// RepairPolicy returns the policy for a pod in a state.
func (p *Preset) RepairPolicy(state PodState) v1.RepairPolicy {
	switch state {
	case Missed:
		return cmp.Or(p.Spec.Repair.Missed, v1.RepairFailing)
	case Outdated:
		return cmp.Or(p.Spec.Repair.Outdated, v1.RepairNever)
	default:
		return v1.RepairNever
	}
}
