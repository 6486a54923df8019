package preset

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// CopiesNamespaceLabels reports whether what some pod gets from the preset depends on its namespace's labels.
func (p *Preset) CopiesNamespaceLabels() bool {
	return len(p.Spec.FromNamespace)+len(p.LastGood().Spec.FromNamespace) > 0
}

// expandNamespace turns fromNamespace into plain labels and variables.
func expandNamespace(content *v1.Injection, namespace labels.Set) {
	for _, from := range content.FromNamespace {
		value, labelled := namespace[from.Label]
		if labelled && from.ToLabel != "" {
			content.Labels = labels.Merge(content.Labels, labels.Set{from.ToLabel: value})
		}
		if labelled && from.ToEnv != "" {
			content.Env = append(content.Env, corev1.EnvVar{Name: from.ToEnv, Value: value})
		}
	}
}

// setsLabel reports whether the preset gives pods in the namespace this label.
func (p *Preset) setsLabel(key, value string, namespace labels.Set) bool {
	own, sets := p.Spec.Labels[key]
	return (sets && own == value) || slices.ContainsFunc(p.Spec.FromNamespace, func(from v1.NamespaceLabel) bool {
		return from.ToLabel == key && namespace.Has(from.Label) && namespace[from.Label] == value
	})
}

// copiedLabels returns the labels that the namespace had when presets were applied to a pod, as far as they copy them.
func copiedLabels(annotations map[string]string) labels.Set {
	// Anyone can write an annotation. One that cannot be read makes the pod outdated.
	copied, _ := labels.ConvertSelectorToLabelsMap(annotations[v1.NamespaceLabelsAnnotation])
	return copied
}

// recordNamespace notes in the pod what the preset has copied. The preset's hash cannot, being the same everywhere.
func (m *merger) recordNamespace() {
	if m.stamped || len(m.content.FromNamespace) == 0 {
		return
	}
	copied := labels.Set{}
	maps.Copy(copied, copiedLabels(m.draft.Annotations))
	for _, from := range m.content.FromNamespace {
		delete(copied, from.Label)
		if value, labelled := m.pass.namespace[from.Label]; labelled {
			copied[from.Label] = value
		}
	}
	setAnnotation(m.draft, v1.NamespaceLabelsAnnotation, copied.String())
}

// relabelled reports whether a label that the preset copies has come, gone or changed since it was applied to the pod.
func (p *Preset) relabelled(annotations map[string]string, namespace labels.Set) bool {
	return slices.ContainsFunc(p.Spec.FromNamespace, func(from v1.NamespaceLabel) bool {
		copied := copiedLabels(annotations)
		return copied.Has(from.Label) != namespace.Has(from.Label) || copied[from.Label] != namespace[from.Label]
	})
}
