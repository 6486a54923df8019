package root

import (
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// budgetInTheWay follows the rules of the Eviction API. A budget that only makes a drain wait for each new pod is doing its job.
func (s successor) budgetInTheWay(pod replacement.Pod) *Root {
	if s.restart.Drain == "" || !pod.Started {
		return nil
	}
	budgets := filter(every[policyv1.PodDisruptionBudget](s.rehearsal, s.namespace), func(b *policyv1.PodDisruptionBudget) bool {
		return b.Spec.Selector != nil && selects(b.Spec.Selector, pod.Labels)
	})
	if len(budgets) == 0 {
		return nil
	}
	budget, status := budgets[0], budgets[0].Status
	r := &Root{Cause: DrainBlocked, On: Object{"policy/v1", "PodDisruptionBudget", s.namespace, budget.Name}, Field: "spec", Certainty: Certain}
	letsUnreadyGo := ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow || (status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0)
	switch {
	case len(budgets) > 1:
		r.Field, r.Fix = "spec.selector", "change their selectors so that each pod has one budget"
		r.Message = fmt.Sprintf("the PodDisruptionBudgets %s all select the pods of %s, and a pod with more than one cannot be evicted", some(namesOf(budgets)), s.object().phrase())
	case status.DisruptionsAllowed > 0, !pod.Ready && letsUnreadyGo:
		return nil
	case status.ObservedGeneration < budget.Generation || status.ExpectedPods == 0:
		r.Certainty, r.Message = Likely, fmt.Sprintf("PodDisruptionBudget %s has not counted the pods of %s, and allows no eviction until it has", budget.Name, s.object().phrase())
		r.Fix = "see why in its conditions, with kubectl describe " + r.On.arguments()
	case status.DesiredHealthy >= status.ExpectedPods:
		r.Message = fmt.Sprintf("PodDisruptionBudget %s wants every pod of %s up, so it never allows an eviction", budget.Name, s.object().phrase())
		r.Fix = "add a replica, or let the budget allow one disruption; if an operator made the budget, move the pod in that operator's way"
	default:
		r.Certainty, r.Field, r.Fix = Likely, "", "wait for the pods that are not ready, or find their root with podsteward why -n "+text.Word(s.namespace)
		r.Message = fmt.Sprintf("PodDisruptionBudget %s allows no eviction now: it wants %d of %s ready, and has %d", budget.Name, status.DesiredHealthy, text.Count(int(status.ExpectedPods), "pod"), status.CurrentHealthy)
	}
	return r
}
