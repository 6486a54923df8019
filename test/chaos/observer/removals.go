package observer

import (
	"net/http"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/test/backstage"
)

// A departure is a pod that somebody told to go. Only the audit log says whether that was the operator.
type departure struct {
	kind string
	// objection is empty if the operator would have been within its rights.
	objection Violation
}

func (o *Observer) judgeDeparture(pod *corev1.Pod) departure {
	object := func(invariant, why string) departure {
		return departure{"pods wrongly removed", Violation{invariant, "pod " + pod.Name + " was removed, though " + why}}
	}
	switch owner := controller(pod).Kind; {
	case pod.Namespace == o.exempt:
		return object("removal", "its namespace is exempt")
	case owner == "":
		return object("removal", "it is bare")
	case owner == "SyntheticCheck", owner == "HookRun":
		return departure{kind: "checker and hook pods removed"}
	case owner == "Job" && finished(pod) && o.jobGoesOn(pod):
		return object("retention", "its Job has not ended")
	case owner == "Job" && finished(pod):
		return departure{kind: "finished pods removed"}
	case isMember(pod) && o.releaseOf(variable(pod, "VERSION")).reverted:
		return departure{kind: "members replaced in a revert"}
	case o.current(pod):
		return object("removal", "it is current")
	case !ready(pod):
		return departure{kind: "unready pods repaired"}
	}
	for _, budget := range all[*policyv1.PodDisruptionBudget](o) {
		covers, left := labels.SelectorFromSet(budget.Spec.Selector.MatchLabels).Matches, -1
		for _, other := range all[*corev1.Pod](o) {
			if other.Namespace == budget.Namespace && covers(labels.Set(other.Labels)) && ready(other) {
				left++
			}
		}
		if pod.Namespace == budget.Namespace && covers(labels.Set(pod.Labels)) && left < budget.Spec.MinAvailable.IntValue() {
			return object("budget", "the disruption budget "+budget.Name+" had none to spare")
		}
	}
	return departure{kind: "ready pods repaired"}
}

func (o *Observer) jobGoesOn(pod *corev1.Pod) bool {
	job, exists := o.objects[controller(pod).UID].(*batchv1.Job)
	return exists && !slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
	})
}

func (o *Observer) judgeRemovals(requests []backstage.Request) {
	for _, r := range requests {
		removes := r.ObjectRef.Resource == "pods" && (r.Verb == "delete" || r.ObjectRef.Subresource == "eviction") && r.Writes()
		// A request is logged on arrival without its body, so one that the API server died over names no pod.
		if !removes || r.ResponseStatus.Code == 0 || r.ResponseStatus.Code >= http.StatusBadRequest {
			continue
		}
		preconditions := r.Options().Preconditions
		if preconditions == nil || preconditions.UID == nil {
			o.violate("removal", "pod "+r.ObjectRef.Name+" was removed by its name alone")
		} else if d, seen := o.departures[*preconditions.UID]; seen {
			delete(o.departures, *preconditions.UID)
			if o.counts[d.kind]++; d.objection != (Violation{}) {
				o.violations = append(o.violations, d.objection)
			}
		}
	}
}
