package root

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// quota is for a pod or claim that a ResourceQuota has refused.
func quota(a *app, said string) *Root {
	match := quotaName.FindStringSubmatch(said)
	asked := capture(quotaAsked, said)
	r := &Root{
		Cause: QuotaExceeded, Detail: quotaDetail(asked), On: core("ResourceQuota", a.namespace, match[2]), Field: "spec.hard." + asked,
		Certainty: Certain, Evidence: []string{a.symptom()},
		Message: fmt.Sprintf("ResourceQuota %s has no room in %s for %s", match[2], asked, a.object().phrase()),
		Fix:     fmt.Sprintf("raise %s in the quota, or lower what the namespace's workloads ask for; a rolling update needs room for its extra pods", asked),
	}
	switch q, presence := get[corev1.ResourceQuota](a.w, a.namespace, match[2]); {
	case presence == Absent:
		return dismissed
	case presence == Unknown:
		r.Certainty = Likely
	case match[1] == "exceeded" && hasRoomNow(q, corev1.ResourceName(asked), said):
		r.Certainty, r.Message = Possible, fmt.Sprintf("ResourceQuota %s refused the pods of %s, and has room in %s now", q.Name, a.object().phrase(), asked)
		r.Fix, r.Passes = "wait for its controller to try again, which may take a quarter of an hour", true
	}
	if match[1] == "failed" {
		return unsetForQuota(a, match[2], asked).with(a.symptom())
	}
	return r
}

func unsetForQuota(a *app, quota, name string) *Root {
	return &Root{
		Cause: QuotaExceeded, Detail: quotaDetail(name), On: a.object(), Field: a.containerField(a.container().Name, "resources"), Certainty: Likely,
		Message: fmt.Sprintf("ResourceQuota %s requires every container to set %s, and %s does not", quota, name, a.object().phrase()),
		Fix:     "set the requests and limits that the message lists, or add a LimitRange with defaults",
	}
}

var quotaAmount = regexp.MustCompile(`requested: [\w./-]+=([\w.]+)`)

func hasRoomNow(q *corev1.ResourceQuota, name corev1.ResourceName, said string) bool {
	after, err := resource.ParseQuantity(capture(quotaAmount, said))
	used, counted := q.Status.Used[name]
	hard, limited := q.Spec.Hard[name]
	after.Add(used)
	return err == nil && ((counted && after.Cmp(hard) <= 0) || (!limited && len(q.Spec.Hard) > 0))
}

func quotaDetail(name string) string {
	for _, detail := range []string{"ephemeral-storage", "cpu", "memory", "pods", "services", "storage"} {
		if strings.Contains(name, detail) {
			return detail
		}
	}
	if strings.Contains(name, string(corev1.ResourcePersistentVolumeClaims)) {
		return "storage"
	}
	return strings.TrimPrefix(name, "requests.")
}

// quotaInTheWay is for an object that is missing. Its refusal went to whoever applied it and left no Event, so a quota
// that would refuse it is only the likely reason. The size is what the object would count as.
func (w *world) quotaInTheWay(missing Object, size corev1.ResourceList) *Root {
	return firstRoot(all[corev1.ResourceQuota](w, missing.Namespace), func(q *corev1.ResourceQuota) *Root {
		return firstRoot(slices.Sorted(maps.Keys(size)), func(name corev1.ResourceName) *Root {
			hard, limited := q.Spec.Hard[name]
			used, after := q.Status.Used[name], size[name].DeepCopy()
			after.Add(used)
			if !limited || after.Cmp(hard) <= 0 {
				return nil
			}
			return &Root{
				Cause: QuotaExceeded, Detail: quotaDetail(string(name)), On: core("ResourceQuota", q.Namespace, q.Name), Field: "spec.hard." + string(name), Certainty: Likely,
				Message: fmt.Sprintf("%s does not exist, and ResourceQuota %s has no room for it: %s of %s %s are used", missing.phrase(), q.Name, &used, &hard, name),
				Fix:     fmt.Sprintf("raise %s in the quota, then apply %s again", name, missing.phrase()),
			}
		})
	})
}

func oneService() corev1.ResourceList {
	one := resource.MustParse("1")
	return corev1.ResourceList{corev1.ResourceServices: one, "count/services": one}
}
