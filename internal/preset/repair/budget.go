package repair

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// BudgetsAllow foretells the API server's answer to an eviction, for an operator that has no right to ask for one.
func BudgetsAllow(pod *kubepod.Pod, budgets []policyv1.PodDisruptionBudget) bool {
	var covering []policyv1.PodDisruptionBudget
	for _, budget := range budgets {
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil && selector.Matches(labels.Set(pod.Labels)) {
			covering = append(covering, budget)
		}
	}
	if len(covering) != 1 || pod.Phase == corev1.PodPending {
		return len(covering) == 0 || pod.Phase == corev1.PodPending
	}
	spec, status := covering[0].Spec, covering[0].Status
	undisturbed := status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0
	if !pod.Health.Ready && (undisturbed || ptr.Deref(spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow) {
		return true
	}
	return status.DisruptionsAllowed > 0
}
