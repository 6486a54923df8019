package preset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/workload"
)

// spreadKey is what the API server allows a pod only once.
func spreadKey(c corev1.TopologySpreadConstraint) string {
	return c.TopologyKey + ":" + string(c.WhenUnsatisfiable)
}

func (m *merger) mergeSpread() {
	list := &m.draft.Spec.TopologySpreadConstraints
	for _, want := range m.content.TopologySpreadConstraints {
		// A DaemonSet's pod has only one node to go to.
		if m.runsBesideReplicas() || (want.WhenUnsatisfiable == corev1.DoNotSchedule && isDaemon(m.draft)) {
			continue
		}
		ofPeers := want.LabelSelector == nil
		rule := listRule[corev1.TopologySpreadConstraint]{key: spreadKey}
		rule.withDefaults = func(c corev1.TopologySpreadConstraint) corev1.TopologySpreadConstraint {
			c.LabelSelector = withoutMergedKeys(c.LabelSelector, c.MatchLabelKeys...)
			if ofPeers {
				// The pod's labels may have changed since its selector was made of them.
				c.LabelSelector = nil
			}
			orDefault(&c.MinDomains, 1)
			orDefault(&c.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor)
			orDefault(&c.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore)
			return c
		}
		at := slices.IndexFunc(*list, func(c corev1.TopologySpreadConstraint) bool { return spreadKey(c) == spreadKey(want) })
		if ofPeers {
			want.LabelSelector = m.peers(want.MatchLabelKeys...)
		}
		if want.LabelSelector == nil && at >= 0 {
			want.LabelSelector = (*list)[at].LabelSelector
		}
		if want.LabelSelector != nil {
			mergeList(m, "spec.topologySpreadConstraints", list, []corev1.TopologySpreadConstraint{want}, rule)
		}
	}
}

func isDaemon(pod *corev1.Pod) bool {
	controller := metav1.GetControllerOfNoCopy(pod)
	return controller != nil && controller.Kind == workload.DaemonSet.Kind
}
