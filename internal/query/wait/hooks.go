package wait

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/hook"
)

// A hookState is what a workload's hooks mean for its rollout.
type hookState struct {
	run    *v1.HookRun
	state  State
	reason Reason
	// message is empty while they wait only for the pods.
	message string
	// atStep means that the time is the hooks' to take, and no progress deadline's.
	atStep bool
}

// hooksOf takes the run that was followed at the last look, or nil.
func hooksOf(o observation, followed *v1.HookRun) hookState {
	r := o.hooks
	if r == nil {
		return hookState{state: Succeeded}
	}
	run, latest, facts := r.Current(), r.Latest(), r.Workload.Facts()
	switch {
	case run != nil:
		return runState(run, r.Workload, o.definition)
	case latest != nil && takenBack(r, followed):
		return failedRun(latest, r.Workload)
	case facts.Revision == "" || !r.NeedsNoRun():
		return hookState{state: Waiting, message: "podsteward's operator has not begun its hooks yet"}
	}
	return hookState{state: Succeeded}
}

// takenBack reports whether the workload lost the template of its newest run to a revert or an abort. Where someone has
// gone back by hand, or with the tool that deploys, that is a rollout of its own.
func takenBack(r *hook.Rollout, followed *v1.HookRun) bool {
	run, facts := r.Latest(), r.Workload.Facts()
	aborted := run.Status.Phase == v1.HookAborted || hook.Requested(hook.Abort, r.Workload, run)
	if followed != nil && followed.UID == run.UID {
		return aborted || hook.Blocks(run)
	}
	restored := (aborted || run.Status.Reverted) && run.Status.Template != v1.TemplateKept && !facts.Declared
	return restored && run.Spec.Previous == facts.Name && !appliedSince(r.Workload, hook.Condition(run).LastTransitionTime)
}

// appliedSince reports whether somebody has deployed after a time. The template may have been as they want it already.
func appliedSince(workload metav1.Object, since metav1.Time) bool {
	return slices.ContainsFunc(workload.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kubectl-client-side-apply" && since.Before(entry.Time)
	})
}

func runState(run *v1.HookRun, workload metav1.Object, definition *v1.RolloutHook) hookState {
	s := hookState{run: run, state: Waiting, message: hook.Condition(run).Message}
	switch phase := run.Status.Phase; {
	case phase == v1.HookSucceeded:
		s.state = Succeeded
	// A run for the present template is superseded when someone releases that by hand.
	case phase == v1.HookSuperseded:
		return hookState{state: Succeeded}
	case hook.Resumes(run, definition, workload):
		s.message, s.atStep = "its hooks are about to go on", true
	case hook.Ended(run):
		return failedRun(run, workload)
	case phase == v1.HookRollingOut:
		s.message = ""
	default:
		s.message, s.atStep = cmp.Or(s.message, "its hooks are about to start"), true
	}
	return s
}

func failedRun(run *v1.HookRun, workload metav1.Object) hookState {
	s := hookState{run: run, state: Failed, reason: HookFailed, message: hook.Condition(run).Message}
	switch {
	case run.Status.Phase == v1.HookAborted, hook.Requested(hook.Abort, workload, run):
		s.reason, s.message = Aborted, "its rollout was aborted"
	case run.Status.Reverted:
		s.reason, s.message = Reverted, "its rollout was reverted. "+s.message
	}
	return s
}

// stepTry returns the attempt under way, if it has a pod and the rollout depends on it. Otherwise it returns nil.
func stepTry(run *v1.HookRun) *v1.StepTry {
	if run == nil || hook.Ended(run) {
		return nil
	}
	if step := hook.Step(run); step != nil && step.OnFailure != v1.FailureIgnore {
		if try := hook.LastTry(step); try != nil && try.EndTime == nil && try.Pod != "" {
			return try
		}
	}
	return nil
}

// recordedRoot returns the root for which a rollout was reverted, or nil. Its pods have gone, so only the run has it.
func recordedRoot(run *v1.HookRun) *root.Root {
	if run == nil || run.Status.Root == nil {
		return nil
	}
	stored := run.Status.Root
	r := &root.Root{
		Cause: root.Cause(stored.Cause), Detail: stored.Detail, Namespace: stored.Namespace, Object: stored.Object, Field: stored.Field,
		Message: stored.Message, Fix: stored.Fix, Certainty: root.Certainty(stored.Certainty), Evidence: stored.Evidence, Changed: stored.Changed,
		Affects: []root.Affected{},
	}
	for _, a := range stored.Affects {
		r.Affects = append(r.Affects, root.Affected{Namespace: a.Namespace, Object: a.Object, Pods: int(a.Pods)})
	}
	return r
}
