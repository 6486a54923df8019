package repair

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/podsteward/podsteward/internal/preset"
)

// Why is a reason not to act, with the details that its message names. The zero value means that there is none.
type Why struct {
	Cause Cause
	// Objects has the owner at fault, or the workloads whose rollouts are stuck.
	Objects  []string
	Preset   preset.ID
	Conflict preset.Conflict
	Limit    int
	// Err is the API server's answer.
	Err error
}

// Cause is the kind of a reason. Its value is its message, in which the details of a Why stand as {objects} and so on.
type Cause string

// None is no reason.
const None Cause = ""

// The causes of NotNow. The first six are routine, and get no Event.
const (
	OwnerInterval Cause = "the workload's last action or newest pod is too recent"
	Halted        Cause = "repair has halted for the workload"
	RollingOut    Cause = "the workload's rollout is under way"
	WhilePaused   Cause = "the Deployment is paused"
	WhileInHooks  Cause = "the workload's hooks are running"
	OthersRollout Cause = "the workload is being rolled out by someone else"

	ReplacementUnseen      Cause = "Repair waits to see that the last pod's replacement is injected"
	LedgerFull             Cause = "Repair waits, because it has halted or is under way for {limit} workloads"
	RemovalLimit           Cause = "Repair waits, because it removes at most {limit} pods a minute in the cluster"
	RolloutLimit           Cause = "A rollout is due, and waits for others to complete: at most {limit} are under way at once. {stuck}"
	RolloutStuck           Cause = "Healthy pods are still out of date, and wait for a rollout that has not completed in {timeout}"
	OthersUnready          Cause = "Ready pods that are out of date are evicted one at a time, and only while all the workload's pods are ready"
	BrokenByEarlierVersion Cause = "Pods that are failing with an earlier version of {preset} may hold up its repair, and its repair.outdated is Never. " +
		"Set that to Failing, or delete them"
)

// The causes of Never.
const (
	NoController       Cause = "it has no controller, so nothing would recreate it"
	UnknownController  Cause = "it is not known that {objects} would recreate it"
	OwnerUnknown       Cause = "its owner {objects} is unknown: {error}"
	JobsNotAllowed     Cause = "it belongs to a Job, and the preset does not set repair.jobs"
	OwnerUnreadable    Cause = "{objects} might not recreate it: {error}"
	ScalingDown        Cause = "{objects} might not recreate it: it is scaling down"
	Misscheduled       Cause = "{objects} might not recreate it: it has pods on nodes where it would not start them again"
	JobEnding          Cause = "{objects} might not recreate it: it is suspended or ending"
	JobSucceeded       Cause = "{objects} might not recreate it: it starts no more pods once one has succeeded"
	JobOutOfRetries    Cause = "{objects} might not recreate it: its backoffLimit is used up"
	JobMayFail         Cause = "{objects} might not recreate it: its podFailurePolicy or backoffLimitPerIndex could fail it"
	TooFewAvailable    Cause = "{objects} is short of available pods"
	Paused             Cause = "its Deployment is paused"
	UpdatedByHand      Cause = "its workload is being updated by hand, and the replacement might be of the new revision"
	Updating           Cause = "its workload is being rolled out already"
	InHooks            Cause = "the hooks of its workload are running"
	NotSelected        Cause = "{preset} would not select its replacement"
	WouldConflict      Cause = "in its replacement, {conflict}"
	NotInjected        Cause = "a dry run of its replacement did not get {preset} either; is the webhook working?"
	ContentMissing     Cause = "its replacement could not start without {objects}, which does not exist"
	WouldNotReturn     Cause = "its replacement would be stopped by {objects}; podsteward why --if-restarted says more"
	DisruptionBudget   Cause = "a PodDisruptionBudget does not allow its eviction now"
	PodUnreadable      Cause = "it could not be fetched: {error}"
	PresetUnreadable   Cause = "the preset could not be fetched: {error}"
	WorkloadUnreadable Cause = "its workload could not be fetched: {error}"
	DryRunRefused      Cause = "a dry run of its replacement was refused: {error}"
	RolloutRefused     Cause = "the rollout could not be started: {error}"
	RequestFailed      Cause = "{error}"
)

func (w Why) String() string {
	objects, stuck := strings.Join(w.Objects, ", "), "To see which: kubectl get events -A --field-selector reason=RepairRolledOut"
	if objects != "" {
		stuck = "These are stuck: " + objects
	}
	return strings.NewReplacer("{objects}", objects, "{stuck}", stuck, "{timeout}", waitLimit.String(), "{limit}", strconv.Itoa(w.Limit),
		"{preset}", w.Preset.Describe(), "{conflict}", w.Conflict.String(), "{error}", fmt.Sprint(w.Err)).Replace(string(w.Cause))
}
