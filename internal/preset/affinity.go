package preset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// mergeAffinity adds the preset's terms to the pod's. Only what is required of the node can conflict.
func (m *merger) mergeAffinity() {
	want := m.content.Affinity
	if want == nil {
		return
	}
	defer makeRoom(&m.draft.Spec.Affinity)()
	have := m.draft.Spec.Affinity
	if nodes := want.NodeAffinity; nodes != nil {
		defer makeRoom(&have.NodeAffinity)()
		m.requireOfNodes(have.NodeAffinity, nodes.RequiredDuringSchedulingIgnoredDuringExecution)
		preferred := &have.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		for _, term := range nodes.PreferredDuringSchedulingIgnoredDuringExecution {
			if !slices.ContainsFunc(*preferred, func(t corev1.PreferredSchedulingTerm) bool { return equal(t.Preference, term.Preference) }) {
				*preferred, m.wrote = append(*preferred, term), true
			}
		}
	}
	if want.PodAffinity != nil {
		defer makeRoom(&have.PodAffinity)()
		m.mergePodTerms(have.PodAffinity, want.PodAffinity)
	}
	if want.PodAntiAffinity != nil && !m.runsBesideReplicas() {
		defer makeRoom(&have.PodAntiAffinity)()
		m.mergePodTerms((*corev1.PodAffinity)(have.PodAntiAffinity), (*corev1.PodAffinity)(want.PodAntiAffinity))
	}
}

func (m *merger) mergePodTerms(have, want *corev1.PodAffinity) {
	addPodTerms(m, &have.RequiredDuringSchedulingIgnoredDuringExecution, want.RequiredDuringSchedulingIgnoredDuringExecution,
		func(t *corev1.PodAffinityTerm) *corev1.PodAffinityTerm { return t })
	addPodTerms(m, &have.PreferredDuringSchedulingIgnoredDuringExecution, want.PreferredDuringSchedulingIgnoredDuringExecution,
		func(t *corev1.WeightedPodAffinityTerm) *corev1.PodAffinityTerm { return &t.PodAffinityTerm })
}

func addPodTerms[T any](m *merger, list *[]T, wanted []T, termOf func(*T) *corev1.PodAffinityTerm) {
	for _, entry := range wanted {
		want := termOf(&entry)
		if slices.ContainsFunc(*list, func(have T) bool { return m.samePodTerm(*termOf(&have), *want) }) {
			continue
		}
		if want.LabelSelector == nil {
			want.LabelSelector = m.peers(mergedKeys(want)...)
		}
		if want.LabelSelector != nil {
			*list, m.wrote = append(*list, entry), true
		}
	}
}

// podTerms returns all those of an affinity, which may be nil.
func podTerms(affinity *corev1.Affinity) (terms []*corev1.PodAffinityTerm) {
	if affinity == nil {
		return nil
	}
	for _, a := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if a == nil {
			continue
		}
		for i := range a.RequiredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, &a.RequiredDuringSchedulingIgnoredDuringExecution[i])
		}
		for i := range a.PreferredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, &a.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm)
		}
	}
	return terms
}

func mergedKeys(term *corev1.PodAffinityTerm) []string {
	return slices.Concat(term.MatchLabelKeys, term.MismatchLabelKeys)
}

func (m *merger) samePodTerm(have, want corev1.PodAffinityTerm) bool {
	keys := mergedKeys(&want)
	have.LabelSelector, want.LabelSelector = withoutMergedKeys(have.LabelSelector, keys...), withoutMergedKeys(want.LabelSelector, keys...)
	// Once the preset is in the pod, its labels may have changed since the selector was made of them.
	if want.LabelSelector == nil && have.LabelSelector != nil && (m.stamped || compileSelector(have.LabelSelector).Matches(labels.Set(m.draft.Labels))) {
		have.LabelSelector = nil
	}
	return equal(have, want)
}

// requireOfNodes makes the pod need both what it did and what the preset wants.
func (m *merger) requireOfNodes(have *corev1.NodeAffinity, want *corev1.NodeSelector) {
	const field = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
	if want == nil {
		return
	}
	own := have.RequiredDuringSchedulingIgnoredDuringExecution.DeepCopy()
	terms, found := want.NodeSelectorTerms, absent
	if own != nil {
		// An empty term matches no node, and would match some if anything were added to it.
		own.NodeSelectorTerms = slices.DeleteFunc(own.NodeSelectorTerms, isEmptyTerm)
		terms = both(own.NodeSelectorTerms, want.NodeSelectorTerms)
	}
	switch nodeSelector := m.draft.Spec.NodeSelector; {
	case own != nil && equal(terms, own.NodeSelectorTerms):
		found = same
	case !anyNodeMeets(want.NodeSelectorTerms, nodeSelector):
		m.yieldTo("spec.nodeSelector")
		return
	case own != nil && !anyNodeMeets(terms, nodeSelector):
		terms, found = both(withoutKeysOf(own.NodeSelectorTerms, want.NodeSelectorTerms), want.NodeSelectorTerms), different
	}
	write := m.settle(field, found)
	if write {
		have.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: terms}
	}
}

func isEmptyTerm(t corev1.NodeSelectorTerm) bool {
	return len(t.MatchExpressions)+len(t.MatchFields) == 0
}

// both returns the terms that a node meets if it meets one of each list. The terms of a list are alternatives, so each
// of the pod's is joined with each that is wanted. The pod's keep their places.
func both(own, wanted []corev1.NodeSelectorTerm) []corev1.NodeSelectorTerm {
	terms := slices.Clone(own)
	for i, have := range own {
		if slices.ContainsFunc(wanted, func(want corev1.NodeSelectorTerm) bool { return equal(join(have, want), have) }) {
			continue
		}
		terms[i] = join(have, wanted[0])
		for _, want := range wanted[1:] {
			terms = append(terms, join(have, want))
		}
	}
	return terms
}

func join(a, b corev1.NodeSelectorTerm) corev1.NodeSelectorTerm {
	union := func(have, more []corev1.NodeSelectorRequirement) []corev1.NodeSelectorRequirement {
		for _, r := range more {
			if !slices.ContainsFunc(have, func(other corev1.NodeSelectorRequirement) bool { return equal(other, r) }) {
				have = append(slices.Clip(have), r)
			}
		}
		return have
	}
	return corev1.NodeSelectorTerm{MatchExpressions: union(a.MatchExpressions, b.MatchExpressions), MatchFields: union(a.MatchFields, b.MatchFields)}
}

// withoutKeysOf takes out of the pod's terms what they say of the labels that the wanted ones name.
func withoutKeysOf(own, wanted []corev1.NodeSelectorTerm) []corev1.NodeSelectorTerm {
	var keys []string
	for _, term := range wanted {
		for _, r := range term.MatchExpressions {
			keys = append(keys, r.Key)
		}
	}
	terms := slices.Clone(own)
	for i := range terms {
		terms[i].MatchExpressions = slices.DeleteFunc(slices.Clone(terms[i].MatchExpressions), func(r corev1.NodeSelectorRequirement) bool {
			return slices.Contains(keys, r.Key)
		})
	}
	return terms
}

// anyNodeMeets reports whether a node could have the labels for one of the terms and for the node selector.
func anyNodeMeets(terms []corev1.NodeSelectorTerm, nodeSelector map[string]string) bool {
	return slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		selector := &metav1.LabelSelector{}
		for _, r := range term.MatchExpressions {
			if r.Operator != corev1.NodeSelectorOpGt && r.Operator != corev1.NodeSelectorOpLt {
				selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
					Key: r.Key, Operator: metav1.LabelSelectorOperator(r.Operator), Values: r.Values,
				})
			}
		}
		return satisfiable(compileSelector(selector), labels.SelectorFromValidatedSet(nodeSelector))
	})
}
