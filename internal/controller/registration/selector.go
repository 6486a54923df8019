package registration

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// A conjunction is a label selector as a plain list of requirements, all of which must hold. Selectors have no "or",
// but each requirement has an exact opposite, so one can be subtracted from another.
type conjunction []metav1.LabelSelectorRequirement

func conjunctionOf(selector *metav1.LabelSelector) conjunction {
	var c conjunction
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		c = append(c, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{selector.MatchLabels[key]}})
	}
	return append(c, selector.MatchExpressions...)
}

func (c conjunction) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: c}
}

func named(namespaces []string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: namespaces}
}

var opposites = map[metav1.LabelSelectorOperator]metav1.LabelSelectorOperator{
	metav1.LabelSelectorOpIn: metav1.LabelSelectorOpNotIn, metav1.LabelSelectorOpNotIn: metav1.LabelSelectorOpIn,
	metav1.LabelSelectorOpExists: metav1.LabelSelectorOpDoesNotExist, metav1.LabelSelectorOpDoesNotExist: metav1.LabelSelectorOpExists,
}

func negate(r metav1.LabelSelectorRequirement) metav1.LabelSelectorRequirement {
	r.Operator = opposites[r.Operator]
	return r
}

// without returns what is left of c, in parts that overlap neither each other nor any of the others. It gives up, and
// few is false, at more than limit parts.
func (c conjunction) without(others []conjunction, limit int) (parts []conjunction, few bool) {
	parts = []conjunction{c}
	for _, other := range others {
		var left []conjunction
		for _, part := range parts {
			left = append(left, part.minus(other)...)
		}
		if len(left) > limit {
			return nil, false
		}
		parts = left
	}
	return parts, true
}

// minus has a part for each requirement of the other that can be the first to fail.
func (c conjunction) minus(other conjunction) []conjunction {
	if !slices.Concat(c, other).possible() {
		return []conjunction{c}
	}
	var parts []conjunction
	for _, r := range other {
		if part := slices.Concat(c, conjunction{negate(r)}); part.possible() {
			parts, c = append(parts, part), slices.Concat(c, conjunction{r})
		}
	}
	return parts
}

// possible reports whether any labels could meet all the requirements.
func (c conjunction) possible() bool {
	present, absent := sets.New[string](), sets.New[string]()
	allowed, ruledOut := map[string]sets.Set[string]{}, map[string][]string{}
	for _, r := range c {
		switch r.Operator {
		case metav1.LabelSelectorOpIn:
			values := sets.New(r.Values...)
			if earlier, limited := allowed[r.Key]; limited {
				values = values.Intersection(earlier)
			}
			allowed[r.Key] = values
			present.Insert(r.Key)
		case metav1.LabelSelectorOpNotIn:
			ruledOut[r.Key] = append(ruledOut[r.Key], r.Values...)
		case metav1.LabelSelectorOpExists:
			present.Insert(r.Key)
		case metav1.LabelSelectorOpDoesNotExist:
			absent.Insert(r.Key)
		}
	}
	for key, values := range allowed {
		if sets.New(ruledOut[key]...).IsSuperset(values) {
			return false
		}
	}
	return present.Intersection(absent).Len() == 0
}
