package preset

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Surroundings is what selection needs to know besides the pod.
type Surroundings struct {
	// Namespace holds the labels of the pod's namespace, kubernetes.io/metadata.name among them.
	Namespace labels.Set
	// Ancestors may be left out unless NeedAncestors.
	Ancestors owner.Ancestors
	// LastGoodOf names a preset whose last good content the pod gets whatever its stage.
	LastGoodOf ID
}

// builtInGroups has the kinds that an owner may name without a group.
var builtInGroups = func() map[string]string {
	groups := map[string]string{podKind.Kind: podKind.Group}
	for _, kind := range workload.BuiltIn {
		groups[kind.Kind] = kind.Group
	}
	return groups
}()

var (
	podKind     = schema.GroupKind{Kind: "Pod"}
	hookRunKind = schema.GroupKind{Group: v1.GroupVersion.Group, Kind: "HookRun"}
)

func ownerKind(owner *v1.OwnerSelector) schema.GroupKind {
	if owner.APIGroup == "" {
		return schema.GroupKind{Group: builtInGroups[owner.Kind], Kind: owner.Kind}
	}
	return schema.GroupKind{Group: owner.APIGroup, Kind: owner.Kind}
}

// NamespaceSelector returns the selector for the namespaces that a preset of either kind covers.
func NamespaceSelector(object v1.Preset) *metav1.LabelSelector {
	if cluster, ok := object.(*v1.ClusterPodPreset); ok {
		return cluster.Spec.NamespaceSelector
	}
	return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: object.GetNamespace()}}
}

// Covers reports whether the preset is for a namespace with these labels.
func (p *Preset) Covers(namespace labels.Set) bool { return p.namespaces.Matches(namespace) }

// NeedsNamespaceLabels reports whether a namespace's name is too little for Covers.
func (p *Preset) NeedsNamespaceLabels() bool {
	requirements, _ := p.namespaces.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName })
}

// MatchesLabels reports whether a pod with these labels passes the preset's label selector.
func (p *Preset) MatchesLabels(pod labels.Set) bool { return p.pods.Matches(pod) }

// SelectedBy returns the labels that presets go by. A hook's pod must not have its app's, and is to get its presets.
func SelectedBy(pod *metav1.ObjectMeta) labels.Set {
	if text := pod.Annotations[v1.PresetLabelsAnnotation]; text != "" {
		if more, err := labels.ConvertSelectorToLabelsMap(text); err == nil {
			return labels.Merge(more, pod.Labels)
		}
	}
	return pod.Labels
}

// Selects reports whether the preset is meant for the pod.
func (p *Preset) Selects(pod *metav1.ObjectMeta, around Surroundings) bool {
	return p.MatchesLabels(SelectedBy(pod)) && p.selectsButForLabels(pod, around)
}

func (p *Preset) selectsButForLabels(pod *metav1.ObjectMeta, around Surroundings) bool {
	return p.isOpenTo(pod, around) && p.matchesOwner(pod, around.Ancestors)
}

// isOpenTo reports whether the pod could be selected at all.
func (p *Preset) isOpenTo(pod *metav1.ObjectMeta, around Surroundings) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return !mirror && p.optOutOf(pod) == "" && p.Covers(around.Namespace)
}

var oldOptOuts = []string{v1.PodPresetExcludeAnnotation, v1.PodDefaultExcludeAnnotation}

// optOutOf returns the annotation by which a pod opts out of the preset, or "".
func (p *Preset) optOutOf(pod *metav1.ObjectMeta) string {
	others := p.Spec.ExcludeAnnotations
	if others == nil {
		others = oldOptOuts
	}
	for _, keys := range [][]string{{v1.ExcludeAnnotation}, others} {
		if at := slices.IndexFunc(keys, func(key string) bool { return pod.Annotations[key] == "true" }); at >= 0 && !p.Spec.Required {
			return keys[at]
		}
	}
	return ""
}

// matchesLabelsExcept leaves out the requirements on some keys.
func (p *Preset) matchesLabelsExcept(pod labels.Set, ignored func(key string) bool) bool {
	requirements, _ := p.pods.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return !ignored(r.Key()) && !r.Matches(pod)
	})
}

func (p *Preset) matchesOwner(pod *metav1.ObjectMeta, ancestors owner.Ancestors) bool {
	selector := p.Spec.Owner
	if selector == nil {
		return true
	}
	kind := ownerKind(selector)
	if kind == podKind && (selector.Name == "" || selector.Name == pod.Name) {
		return true
	}
	return slices.ContainsFunc(ancestors, func(a owner.Ancestor) bool {
		if a.GroupKind() != kind || (selector.Name != "" && selector.Name != a.Name) {
			return false
		}
		// An ancestor that could not be read has unknown labels, not none.
		return p.ownerLabels.Empty() || (a.Err == nil && p.ownerLabels.Matches(labels.Set(a.Labels)))
	})
}

// UnknownOwner names an ancestor that could not be read, if the preset might otherwise select the pod.
func (p *Preset) UnknownOwner(pod *metav1.ObjectMeta, around Surroundings) error {
	selector := p.Spec.Owner
	if selector == nil || !p.MatchesLabels(SelectedBy(pod)) || !p.isOpenTo(pod, around) || p.matchesOwner(pod, around.Ancestors) {
		return nil
	}
	// A passing fault comes first, because it is worth waiting out whatever it may hide.
	at := slices.IndexFunc(around.Ancestors, func(a owner.Ancestor) bool { return errors.Is(a.Err, owner.ErrUnavailable) })
	if at < 0 {
		at = slices.IndexFunc(around.Ancestors, func(a owner.Ancestor) bool { return a.Err != nil && likelyHides(a.GroupKind(), selector) })
	}
	if at < 0 {
		return nil
	}
	return fmt.Errorf("the pod's owner %s is unknown: %w", around.Ancestors[at], around.Ancestors[at].Err)
}

// likelyHides keeps the kinds that are never readable from being reported for every preset.
func likelyHides(unread schema.GroupKind, owner *v1.OwnerSelector) bool {
	if unread == ownerKind(owner) {
		return owner.Selector != nil
	}
	// A custom kind hardly ever belongs to a built-in one, but a HookRun always does.
	return !workload.IsBuiltIn(ownerKind(owner)) || workload.IsBuiltIn(unread) || unread == hookRunKind
}

// NeedAncestors reports whether any of the presets depends on a pod's owners.
func NeedAncestors(presets []*Preset) bool {
	return slices.ContainsFunc(presets, func(p *Preset) bool {
		return p.byOwner || p.progressing() || p.LastGood().byOwner
	})
}
