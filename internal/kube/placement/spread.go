package placement

import (
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
)

func (c *Cluster) spread(pod *corev1.Pod) func(*corev1.Node) bool {
	constraints := slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(s corev1.TopologySpreadConstraint) bool {
		return s.WhenUnsatisfiable != corev1.DoNotSchedule
	})
	var checks []func(*corev1.Node) bool
	for _, s := range constraints {
		selector := narrowed(selectorOf(s.LabelSelector), pod, selection.In, s.MatchLabelKeys)
		counts, least, itself := c.count(pod, s, constraints, selector), 0, 0
		if len(counts) >= int(max(1, ptr.Deref(s.MinDomains, 1))) {
			least = slices.Min(slices.Collect(maps.Values(counts)))
		}
		if selector.Matches(labels.Set(pod.Labels)) {
			itself = 1
		}
		checks = append(checks, func(node *corev1.Node) bool {
			value, exists := node.Labels[s.TopologyKey]
			return exists && counts[value]+itself-least <= int(s.MaxSkew)
		})
	}
	return func(node *corev1.Node) bool {
		return !slices.ContainsFunc(checks, func(holds func(*corev1.Node) bool) bool { return !holds(node) })
	}
}

// count returns the selected pods of each domain. By default a tainted node counts, so one that is drained holds the least at zero.
func (c *Cluster) count(pod *corev1.Pod, s corev1.TopologySpreadConstraint, all []corev1.TopologySpreadConstraint, selector labels.Selector) map[string]int {
	onNode := map[string]int{}
	for other := range c.inNamespace[pod.Namespace] {
		if !selector.Empty() && selector.Matches(other.Labels) {
			onNode[other.Node]++
		}
	}
	counts, required := map[string]int{}, nodeaffinity.GetRequiredNodeAffinity(pod)
	for _, node := range c.nodes {
		selected, _ := required.Match(node)
		switch {
		case slices.ContainsFunc(all, func(s corev1.TopologySpreadConstraint) bool { return !labels.Set(node.Labels).Has(s.TopologyKey) }):
		case !selected && ptr.Deref(s.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore:
		case ptr.Deref(s.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor && len(Barriers(pod, node)) > 0:
		default:
			counts[node.Labels[s.TopologyKey]] += onNode[node.Name]
		}
	}
	return counts
}

// Barriers returns the taints that keep a pod off a node. A cordon counts as one, even before its taint is set.
func Barriers(pod *corev1.Pod, node *corev1.Node) []corev1.Taint {
	taints := slices.Clone(node.Spec.Taints)
	if node.Spec.Unschedulable {
		taints = append(taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	return slices.DeleteFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectPreferNoSchedule || schedulinghelper.TolerationsTolerateTaint(logr.Discard(), pod.Spec.Tolerations, &taint, true)
	})
}
