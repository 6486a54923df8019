package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podsteward/podsteward/internal/preset"
)

// Message is the text of the decision's Event. It is empty if the decision is routine, and gets none.
func (d Decision) Message() string {
	switch d.Kind {
	case NotNow:
		if slices.Contains([]Cause{OwnerInterval, Halted, RollingOut, WhilePaused, WhileInHooks, OthersRollout}, d.Why.Cause) {
			return ""
		}
		return d.Why.String()
	case Never:
		// How the pod is failing changes with every restart, and would make each refusal a new Event.
		return fmt.Sprintf("Not replacing %s: %s", d.Candidate.describe(), d.Why)
	case Evict:
		return "Evicted " + d.Candidate.String()
	case Delete:
		return "Deleted " + d.Candidate.String()
	case RollOut:
		return "Started a rollout for " + d.Candidate.String()
	default:
		return ""
	}
}

// DryRunMessage says what an action would do.
func (d Decision) DryRunMessage() string {
	return "Would " + map[Kind]string{Evict: "evict ", Delete: "delete ", RollOut: "start a rollout for "}[d.Kind] + d.Candidate.describe()
}

func (c Candidate) describe() string {
	parts := make([]string, len(c.Verdicts))
	for i, verdict := range c.Verdicts {
		parts[i] = "missed " + verdict.Preset.ID.Describe()
		if verdict.Withdrawn {
			parts[i] = "has a withdrawn version of " + verdict.Preset.ID.Describe()
		} else if verdict.State == preset.Outdated {
			parts[i] = "has an earlier version of " + verdict.Preset.ID.Describe()
		}
	}
	if c.Reload != nil {
		parts = append(parts, "started before "+c.Reload.Changed+" changed")
	}
	return "pod " + c.Name + ", which " + strings.Join(parts, " and ")
}

func (c Candidate) String() string {
	switch {
	case !c.failing:
		return c.describe()
	case c.Health.Error != "":
		return c.describe() + " and is failing with " + c.Health.Error
	case c.Health.InInit:
		return c.describe() + " and is stuck in init"
	default:
		return c.describe() + " and is unready for over " + c.failingAfter.String()
	}
}

func haltMessage(pod string, id preset.ID, forGood bool) string {
	next := "Repair tries again once a dry run gets it"
	if forGood {
		next = "Find out why the webhook is not reached, then delete that pod to resume"
	}
	return fmt.Sprintf("the replacement pod %s lacks %s too, though a dry run got it. %s", pod, id.Describe(), next)
}
