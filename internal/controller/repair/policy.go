package repair

import (
	"slices"
	"strings"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// A candidate is a pod that its presets want replaced now.
type candidate struct {
	pod *kubepod.Pod
	// reasons has the verdicts of the presets that want it.
	reasons []preset.Verdict
	// trouble says how the pod is failing. It is empty if it is not.
	trouble string
}

// decide applies the policies to a pod. If they do not want it replaced now, later is when they might.
func decide(pod *kubepod.Pod, verdicts []preset.Verdict, now time.Time, failingAfter time.Duration) (c candidate, later time.Time) {
	c.pod = pod
	var failsAt time.Time
	switch health := pod.Health; {
	case health.Error != "":
		c.trouble = "failing with " + health.Error
	case health.UnreadySince.IsZero():
	case now.Sub(health.UnreadySince) < failingAfter:
		failsAt = health.UnreadySince.Add(failingAfter)
	case health.InInit:
		c.trouble = "stuck in init"
	default:
		c.trouble = "unready for over " + failingAfter.String()
	}
	for _, verdict := range verdicts {
		policy := policyOf(verdict)
		if policy == v1.RepairAlways || (policy == v1.RepairFailing && c.trouble != "") {
			c.reasons = append(c.reasons, verdict)
		}
		if policy != v1.RepairNever {
			later = failsAt
		}
	}
	return c, later
}

func policyOf(verdict preset.Verdict) v1.RepairPolicy {
	return verdict.Preset.RepairPolicy(verdict.State)
}

func failing(candidates []candidate) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.trouble == "" })
}

// forJobs keeps only the reasons of presets that allow a Job's pod to be replaced.
func (c candidate) forJobs() candidate {
	c.reasons = slices.DeleteFunc(slices.Clone(c.reasons), func(v preset.Verdict) bool { return !v.Preset.Spec.Repair.Jobs })
	return c
}

// lack completes "the pod ...".
func (c candidate) lack() string {
	parts := make([]string, len(c.reasons))
	for i, verdict := range c.reasons {
		parts[i] = "missed " + verdict.Preset.ID.Describe()
		if verdict.State == preset.Outdated {
			parts[i] = "has an earlier version of " + verdict.Preset.ID.Describe()
		}
	}
	return strings.Join(parts, " and ")
}

func (c candidate) String() string {
	if c.trouble == "" {
		return "pod " + c.pod.Name + ", which " + c.lack()
	}
	return "pod " + c.pod.Name + ", which " + c.lack() + " and is " + c.trouble
}
