// Package quota counts a pod against a ResourceQuota as the API server does. Its evaluator is in k8s.io/kubernetes,
// which cannot be imported.
package quota

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podsteward/podsteward/internal/kube/placement"
)

// Usage returns what a pod counts as, under every name that a quota may have for it.
func Usage(pod *corev1.Pod) corev1.ResourceList {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	usage := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one}
	for name, amount := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		usage["requests."+name] = amount
		if isCompute(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			usage[name] = amount
		}
	}
	for name, amount := range resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if isCompute(name) {
			usage["limits."+name] = amount
		}
	}
	maps.DeleteFunc(usage, func(_ corev1.ResourceName, amount resource.Quantity) bool { return amount.IsZero() })
	return usage
}

func isCompute(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

// Covers reports whether a pod is within all scopes of a quota.
func Covers(q *corev1.ResourceQuota, pod *corev1.Pod) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, scope := range q.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if q.Spec.ScopeSelector != nil {
		scopes = append(scopes, q.Spec.ScopeSelector.MatchExpressions...)
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !within(scope, pod) })
}

func within(scope corev1.ScopedResourceSelectorRequirement, pod *corev1.Pod) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return isBestEffort(pod)
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !isBestEffort(pod)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return placement.LooksAtOtherNamespaces(pod)
	case corev1.ResourceQuotaScopePriorityClass:
		matches := pod.Spec.PriorityClassName != ""
		if scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpNotIn {
			matches = slices.Contains(scope.Values, pod.Spec.PriorityClassName)
		}
		return matches == (scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpExists)
	}
	return false
}

// mustBeSet has the resources that every container must set once a quota limits them.
var mustBeSet = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory, corev1.ResourceLimitsCPU, corev1.ResourceLimitsMemory,
}

func isBestEffort(pod *corev1.Pod) bool {
	usage := Usage(pod)
	return !slices.ContainsFunc(mustBeSet, func(name corev1.ResourceName) bool { _, uses := usage[name]; return uses })
}

// Unset returns a resource that the quota makes every container set and that one does not, or "".
func Unset(q *corev1.ResourceQuota, pod *corev1.Pod) corev1.ResourceName {
	for _, name := range mustBeSet {
		if _, limited := q.Spec.Hard[name]; !limited || resourcehelper.IsPodLevelResourcesSet(pod) {
			continue
		}
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			amounts, plain := c.Resources.Requests, strings.TrimPrefix(string(name), "requests.")
			if rest, isLimit := strings.CutPrefix(plain, "limits."); isLimit {
				amounts, plain = c.Resources.Limits, rest
			}
			if _, set := amounts[corev1.ResourceName(plain)]; !set {
				return name
			}
		}
	}
	return ""
}

// Exchange returns what is used once one pod has made way for another, and the first resource of which the new pod
// asks for more than is left, or "". What the quota has not counted yet is passed over.
func Exchange(hard, used, freed, asked corev1.ResourceList) (after corev1.ResourceList, exceeded corev1.ResourceName) {
	after = corev1.ResourceList{}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		amount := used[name].DeepCopy()
		amount.Sub(freed[name])
		amount.Add(asked[name])
		after[name] = amount
		_, asks := asked[name]
		if limit, limited := hard[name]; limited && asks && amount.Cmp(limit) > 0 && exceeded == "" {
			exceeded = name
		}
	}
	return after, exceeded
}
