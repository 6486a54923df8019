package preset

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/kube/condition"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset/coverage"
	"github.com/podsteward/podsteward/internal/preset/rollout"
)

// keepRefusal outlasts the longest pause of a workload controller between two attempts to create a pod.
const keepRefusal = time.Hour

// checkAgain is for a preset that the API server could not check.
const checkAgain = 15 * time.Second

// observed is all that a status depends on, besides the preset.
type observed struct {
	exempt []string
	// invalid is set if this generation has just been found so.
	invalid error
	// unchecked means that the API server could not be asked.
	unchecked bool
	// coverage is nil for a preset that is not in force. The rest is then unknown.
	coverage   *coverage.Result
	registered bool
	// unreachable says why the API server does not reach the webhook. It may yet be so unless tested is set.
	unreachable string
	tested      bool
	// overLimit says why a required preset is not.
	overLimit string
	// rollout is nil for a preset that is not staged.
	rollout *rollout.Decision
	// repair is false while that is turned off.
	repair    bool
	halts     []string
	ledgerErr error
	// diagnosis is false while that is turned off.
	diagnosis      bool
	broken         []tenant.Broken
	brokenComplete bool
}

// statusOf returns the status that a preset should have, and when time alone will change it.
func statusOf(object v1.Preset, seen *observed, now time.Time) (status v1.PresetStatus, next time.Time) {
	status = *object.PresetStatus().DeepCopy()
	status.ObservedGeneration, status.Pods = object.GetGeneration(), nil
	if object.GetNamespace() == "" {
		status.ExemptNamespaces = seen.exempt
	}
	timer := requeue.Timer{Now: now}
	if refusal := status.LastRefusal; refusal != nil {
		if expiry := refusal.Time.Add(keepRefusal); expiry.After(now) && refusal.Generation == object.GetGeneration() {
			timer.RequeueAt(expiry)
		} else {
			status.LastRefusal = nil
		}
	}
	var conflicted []coverage.Pod
	if seen.coverage != nil {
		status.Pods, conflicted = new(seen.coverage.Counts), seen.coverage.Conflicted()
	}
	status.Conflicts = coverage.ListConflicts(conflicted)

	set := func(kind string, c metav1.Condition) {
		c.Type = kind
		condition.Set(&status.Conditions, object.GetGeneration(), now, c)
	}
	if ready, known := readyOf(object, seen); known {
		set(v1.ConditionReady, ready)
	}
	set(v1.ConditionConflicting, conflictingOf(status.LastRefusal, conflicted))
	if seen.repair {
		set(v1.ConditionRepairHalted, haltedOf(seen))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionRepairHalted)
	}
	if !seen.diagnosis {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionBreaksPods)
	} else if breaks, known := breaksOf(status.Conditions, seen); known {
		set(v1.ConditionBreaksPods, breaks)
	}
	if seen.unchecked {
		timer.RequeueAfter(checkAgain)
		set(v1.ConditionValidated, metav1.Condition{
			Status: metav1.ConditionUnknown, Reason: v1.ReasonNotChecked, Message: "The API server could not check the content, so that is tried again. The operator's log has the error.",
		})
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionValidated)
	}
	if object.PresetSpec().Rollout == nil {
		status.Rollout = nil
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionRolledOut)
	} else if d := seen.rollout; d != nil {
		status.Rollout = &d.State
		timer.RequeueAt(d.Next)
		set(v1.ConditionRolledOut, d.Condition)
	}
	// By this, Helm and Flux stop waiting for the preset to be ready.
	if reason := stoppedFor(seen.rollout); reason != "" {
		set(v1.ConditionStalled, yes(reason, seen.rollout.Condition.Message))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1.ConditionStalled)
	}
	return status, timer.Next
}

// stoppedFor returns the reason of a rollout that has stopped, or "".
func stoppedFor(d *rollout.Decision) string {
	if d == nil {
		return ""
	}
	return map[v1.PresetRolloutPhase]string{v1.PresetHalted: v1.ReasonRolloutHalted, v1.PresetAborted: v1.ReasonRolloutAborted}[d.State.Phase]
}

// readyOf has nothing new for a preset that was found invalid earlier, nor for one that an earlier leader's self-test failed.
func readyOf(object v1.Preset, seen *observed) (ready metav1.Condition, known bool) {
	namespace, stored := object.GetNamespace(), meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionReady)
	switch {
	case slices.Contains(seen.exempt, namespace):
		return no(v1.ReasonNamespaceExempt, fmt.Sprintf("podsteward stays out of namespace %s, so the preset has no effect.", namespace)), true
	case seen.invalid != nil:
		return no(v1.ReasonInvalid, seen.invalid.Error()), true
	case seen.coverage == nil:
		return ready, false
	case seen.overLimit != "":
		return no(v1.ReasonOverLimit, "Its pods would start without it while podsteward is down: "+seen.overLimit+"."), true
	case !seen.registered:
		return no(v1.ReasonNotRegistered,
			"The API server does not send the preset's pods to the webhook. If this lasts, podsteward has been uninstalled or is failing."), true
	case seen.unreachable != "":
		return no(v1.ReasonUnreachable, "The API server cannot reach the webhook, so new pods miss the preset; run podsteward doctor. It says: "+seen.unreachable), true
	case !seen.tested && stored != nil && stored.Reason == v1.ReasonUnreachable:
		return ready, false
	case stoppedFor(seen.rollout) != "":
		return no(stoppedFor(seen.rollout), seen.rollout.Condition.Message), true
	case seen.coverage.UnknownOwner != "":
		return no(v1.ReasonOwnerUnreadable, "Some pods may be left out: "+seen.coverage.UnknownOwner), true
	case seen.rollout != nil && seen.rollout.State.Phase == v1.PresetProgressing:
		return yes(v1.ReasonActive, "New pods get the content of their stage; see the condition RolledOut."), true
	}
	return yes(v1.ReasonActive, "New pods get the preset."), true
}

func conflictingOf(refusal *v1.Refusal, pods []coverage.Pod) metav1.Condition {
	if refusal != nil {
		return yes(v1.ReasonPodRefused, refusal.Message)
	}
	if len(pods) == 0 {
		return no(v1.ReasonNoConflicts, "No pod conflicts with the preset.")
	}
	message := fmt.Sprintf("%s in %s: %s", pods[0].Workload, pods[0].Namespace, pods[0].Conflicts[0])
	if len(pods) > 1 {
		message = fmt.Sprintf("%d pods have conflicts, such as those of %s", len(pods), message)
	}
	return yes(v1.ReasonPodsConflict, message)
}

func haltedOf(seen *observed) metav1.Condition {
	switch {
	case seen.ledgerErr != nil:
		return yes(v1.ReasonLedgerUnreadable, seen.ledgerErr.Error())
	case len(seen.halts) > 1:
		return yes(v1.ReasonReplacementMissed, fmt.Sprintf("%d workloads, such as %s", len(seen.halts), seen.halts[0]))
	case len(seen.halts) == 1:
		return yes(v1.ReasonReplacementMissed, seen.halts[0])
	}
	return no(v1.ReasonNotHalted, "No replacement has missed the preset.")
}

func yes(reason, message string) metav1.Condition {
	return metav1.Condition{Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

func no(reason, message string) metav1.Condition {
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: reason, Message: message}
}
