package repair

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/podsteward/podsteward/internal/preset"
)

// Message is the text of the decision's Event. It is empty if the decision is routine, and gets none.
func (d Decision) Message() string {
	switch d.Kind {
	case NotNow:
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
		if verdict.State == preset.Outdated {
			parts[i] = "has an earlier version of " + verdict.Preset.ID.Describe()
		}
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

// messages take the objects as {objects}, and so on. The routine causes have none.
var messages = map[Cause]string{
	ReplacementUnseen: "Repair waits to see that the last pod's replacement is injected",
	LedgerFull:        "Repair waits, because it has halted or is under way for {limit} workloads",
	RemovalLimit:      "Repair waits, because it removes at most {limit} pods a minute in the cluster",
	RolloutLimit:      "A rollout is due, and waits for others to complete: at most {limit} are under way at once. {stuck}",
	RolloutStuck:      "Healthy pods are still out of date, and wait for a rollout that has not completed in " + patience.String(),
	OthersUnready:     "Ready pods that are out of date are evicted one at a time, and only while all the workload's pods are ready",
	BrokenByEarlierVersion: "Pods that are failing with an earlier version of {preset} may hold up its repair, and its repair.outdated is Never. " +
		"Set that to Failing, or delete them",

	NoController:       "it has no controller, so nothing would recreate it",
	UnknownController:  "it is not known that {objects} would recreate it",
	OwnerUnknown:       "its owner {objects} is unknown: {error}",
	JobsNotAllowed:     "it belongs to a Job, and the preset does not set repair.jobs",
	OwnerUnreadable:    "{objects} might not recreate it: {error}",
	ScalingDown:        "{objects} might not recreate it: it is scaling down",
	Misscheduled:       "{objects} might not recreate it: it has pods on nodes where it would not start them again",
	JobEnding:          "{objects} might not recreate it: it is suspended or ending",
	JobSucceeded:       "{objects} might not recreate it: it starts no more pods once one has succeeded",
	JobOutOfRetries:    "{objects} might not recreate it: its backoffLimit is used up",
	JobMayFail:         "{objects} might not recreate it: its podFailurePolicy or backoffLimitPerIndex could fail it",
	TooFewAvailable:    "{objects} is short of available pods",
	Paused:             "its Deployment is paused",
	UpdatedByHand:      "its workload is being updated by hand, and the replacement might be of the new revision",
	Updating:           "its workload is being rolled out already",
	NotSelected:        "{preset} would not select its replacement",
	WouldConflict:      "in its replacement, {conflict}",
	NotInjected:        "a dry run of its replacement did not get {preset} either; is the webhook working?",
	DisruptionBudget:   "a PodDisruptionBudget does not allow its eviction now",
	PodUnreadable:      "it could not be fetched: {error}",
	PresetUnreadable:   "the preset could not be fetched: {error}",
	WorkloadUnreadable: "its workload could not be fetched: {error}",
	DryRunRefused:      "a dry run of its replacement was refused: {error}",
	RolloutRefused:     "the rollout could not be started: {error}",
	RequestFailed:      "{error}",
}

func (w Why) String() string {
	objects, stuck := strings.Join(w.Objects, ", "), "To see which: kubectl get events -A --field-selector reason=RepairRolledOut"
	if objects != "" {
		stuck = "These are stuck: " + objects
	}
	return strings.NewReplacer("{objects}", objects, "{stuck}", stuck, "{limit}", strconv.Itoa(w.Limit),
		"{preset}", w.Preset.Describe(), "{conflict}", w.Conflict.String(), "{error}", fmt.Sprint(w.Err)).Replace(messages[w.Cause])
}

func haltMessage(pod string, id preset.ID) string {
	return fmt.Sprintf("the replacement pod %s lacks %s too, though a dry run got it. "+
		"Find out why the webhook is not reached, then delete that pod to resume", pod, id.Describe())
}
