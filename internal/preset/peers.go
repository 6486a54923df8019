package preset

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// passingLabels are the endings of the keys whose values differ among the pods of one workload, or from one rollout
// to the next.
var passingLabels = []string{
	"hash", "revision", "generation", "version", "chart", "checksum", "commit", "sha", "index", "pod-name", "controller-uid",
}

// peers returns a selector for the pods of the same workload, or nil if the pod has no label to know them by. It
// leaves out the keys that the API server is going to add to it.
func (m *merger) peers(merged ...string) *metav1.LabelSelector {
	pod := m.draft
	// Only a pod that was labelled after its admission can have the preset and lack the selector, and that is too late.
	if m.stamped && metav1.GetControllerOfNoCopy(pod) == nil {
		return nil
	}
	lasting := maps.Clone(pod.Labels)
	maps.DeleteFunc(lasting, func(key, value string) bool {
		return slices.Contains(merged, key) || isReserved(key) ||
			(value != "" && value == pod.Name && metav1.GetControllerOfNoCopy(pod) != nil) ||
			slices.ContainsFunc(passingLabels, func(ending string) bool { return strings.HasSuffix(strings.ToLower(key), ending) }) ||
			// The workload's older pods may not have it.
			slices.ContainsFunc(m.pass.presets, func(p *Preset) bool { return p.setsLabel(key, value, m.pass.namespace) })
	})
	if len(lasting) == 0 {
		return nil
	}
	return &metav1.LabelSelector{MatchLabels: lasting}
}

// runsBesideReplicas reports whether the pod is a hook's, for which the rules that keep replicas apart would leave no node.
func (m *merger) runsBesideReplicas() bool { return m.draft.Labels[v1.RunLabel] == v1.RunHook }

// withoutMergedKeys undoes what the API server makes of matchLabelKeys and mismatchLabelKeys when it stores a pod.
func withoutMergedKeys(selector *metav1.LabelSelector, keys ...string) *metav1.LabelSelector {
	if selector == nil || len(keys) == 0 {
		return selector
	}
	selector = selector.DeepCopy()
	selector.MatchExpressions = slices.DeleteFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		return slices.Contains(keys, r.Key)
	})
	return selector
}
