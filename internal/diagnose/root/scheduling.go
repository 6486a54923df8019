package root

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/placement"
)

// unscheduled reports whether a scheduler has found no node for the app's pods.
func (a *app) unscheduled() bool {
	return a.example() != nil && a.pod().Spec.NodeName == "" && a.pod().DeletionTimestamp == nil && len(a.pod().Spec.SchedulingGates) == 0 &&
		!a.has(diagnose.ResourceClaimNotReady, diagnose.VolumeUnbound)
}

// scheduling narrows the nodes step by step, with the scheduler's own predicates, and blames the step that leaves none.
// The scheduler's message counts only the first reason of each node, which is often not the one that matters.
func scheduling(a *app) *Root {
	if !a.unscheduled() {
		return nil
	}
	nodes := all[corev1.Node](a.w, "")
	if len(nodes) == 0 || !listed[corev1.Node](a.w, "") {
		return withoutNodes(a)
	}
	wanted, r := selectedNodes(a, workers(a.pod(), nodes))
	if r == nil {
		wanted, r = nodesOfVolumes(a, wanted)
	}
	if r == nil {
		open := filter(wanted, func(node *corev1.Node) bool { return len(placement.Barriers(a.pod(), node)) == 0 })
		closed := filter(wanted, func(node *corev1.Node) bool { return !slices.Contains(open, node) })
		if len(open) == 0 {
			r = closedNodes(a, closed)
		} else {
			r = cmp.Or(tooSmall(a, open, closed), brokenNode(a, closed).atMost(Likely), crowded(a, open, closed))
		}
	}
	if r != nil && slices.Contains([]Cause{NoRoom, NodeSelectorUnmatched, NodeAffinityUnmatched, ResourceNotOffered}, r.Cause) {
		r = cmp.Or(nodeProvisioner(a).with(r.Message), r)
	}
	return r.with(a.symptom(), autoscalerSays(a))
}

// nodeProvisioner returns the root of whatever should add a node, if that fails.
func nodeProvisioner(a *app) *Root {
	pool := find(a.w.resources(""), func(c *custom) bool {
		return c.failure != nil && containsAny(c.GetKind(), "nodepool", "nodeclaim", "nodeclass")
	})
	if pool != nil {
		return a.w.follow(pool)
	}
	return a.w.provider("", "cluster-autoscaler", "karpenter")
}

// workers leaves out the control plane, unless the pod may run there or asks to.
func workers(pod *corev1.Pod, nodes []*corev1.Node) []*corev1.Node {
	asks := fmt.Sprint(pod.Spec.NodeSelector, nodeTerms(pod))
	kept := filter(nodes, func(node *corev1.Node) bool {
		return !isControlPlane(node) || len(placement.Barriers(pod, node)) == 0 || mentions(asks, node.Name) || containsAny(asks, "control-plane", "master")
	})
	if len(kept) == 0 {
		return nodes
	}
	return kept
}

func nodeTerms(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

func selectedNodes(a *app, nodes []*corev1.Node) ([]*corev1.Node, *Root) {
	pod := a.pod()
	selected := filter(nodes, func(node *corev1.Node) bool {
		return labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(node.Labels))
	})
	if len(selected) == 0 {
		return nil, &Root{
			Cause: NodeSelectorUnmatched, On: a.object(), Field: a.field("nodeSelector"), Certainty: Likely, part: "nodeSelector",
			Message:  fmt.Sprintf("%s has the nodeSelector %s, which no node has", a.object().phrase(), labels.Set(pod.Spec.NodeSelector)),
			Fix:      "correct the nodeSelector, or add or label a node that is meant for these pods",
			Evidence: labelsOnNodes(nodes, slices.Sorted(maps.Keys(pod.Spec.NodeSelector))),
		}
	}
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	matching := filter(selected, func(node *corev1.Node) bool { matches, _ := required.Match(node); return matches })
	if len(matching) > 0 {
		return matching, nil
	}
	terms, keys := describeTerms(nodeTerms(pod))
	return nil, &Root{
		Cause: NodeAffinityUnmatched, On: a.object(), Field: a.field("affinity.nodeAffinity"), Certainty: Likely,
		Message:  fmt.Sprintf("%s requires the nodeAffinity %s, which no node meets", a.object().phrase(), terms),
		Fix:      "correct the node affinity or make it preferred, or add or label a node that is meant for these pods",
		Evidence: labelsOnNodes(selected, keys),
	}
}

func describeTerms(terms []corev1.NodeSelectorTerm) (description string, keys []string) {
	var alternatives []string
	for _, term := range terms {
		var parts []string
		for _, e := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			parts, keys = append(parts, strings.TrimSpace(fmt.Sprint(e.Key, " ", e.Operator, " ", strings.Join(e.Values, ",")))), append(keys, e.Key)
		}
		alternatives = append(alternatives, strings.Join(parts, " and "))
	}
	return strings.Join(alternatives, ", or "), distinct(keys)
}

// labelsOnNodes says which values the nodes do have.
func labelsOnNodes(nodes []*corev1.Node, keys []string) []string {
	values := map[string]sets.Set[string]{}
	for _, node := range nodes {
		for key, value := range node.Labels {
			values[key] = sets.New(value).Union(values[key])
		}
	}
	var lines []string
	for _, key := range keys {
		if values[key] == nil {
			lines = append(lines, "no node has the label "+key)
			key = nearest(key, slices.Sorted(maps.Keys(values)))
		}
		if key != "" {
			lines = append(lines, fmt.Sprintf("the nodes have %s=%s", key, some(sets.List(values[key]))))
		}
	}
	return lines
}

// withoutNodes has only the scheduler's message to go by.
func withoutNodes(a *app) *Root {
	r := symptomOf(a)
	switch {
	case a.has(diagnose.UntoleratedTaint):
		r.Cause = TaintNotTolerated
	case a.has(diagnose.NodeAffinityMismatch) && len(nodeTerms(a.pod())) == 0:
		r.Cause = NodeSelectorUnmatched
	case a.has(diagnose.NodeAffinityMismatch):
		r.Cause = NodeAffinityUnmatched
	default:
		return crowded(a, nil, nil).with(a.symptom(), autoscalerSays(a))
	}
	return r.atMost(Possible).with("the Nodes could not be read")
}

// autoscalerSays returns why no node is being added, or "".
func autoscalerSays(a *app) string {
	return lastEvent(a.events(), func(e *event.Event) bool {
		return slices.Contains([]string{"NotTriggerScaleUp", "FailedScaleUp"}, e.Reason) || (e.Warning && containsAny(e.Message, "nodepool", "incompatible"))
	})
}
