package hook

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
)

func through(step v1.StepRun) bool {
	return step.State == v1.StepSucceeded || step.State == v1.StepIgnored || step.State == v1.StepSkipped
}

// Step returns the first step that the run has not got through, or nil.
func Step(run *v1.HookRun) *v1.StepRun {
	if at := slices.IndexFunc(run.Status.Steps, func(step v1.StepRun) bool { return !through(step) }); at >= 0 {
		return &run.Status.Steps[at]
	}
	return nil
}

// Stage returns that of the next step. After the last, it is Post.
func Stage(run *v1.HookRun) v1.HookPhase {
	if step := Step(run); step != nil {
		return step.Stage
	}
	return v1.HookPost
}

// LastTry returns nil for a step that has had none.
func LastTry(step *v1.StepRun) *v1.StepTry {
	if step == nil || len(step.Tries) == 0 {
		return nil
	}
	return &step.Tries[len(step.Tries)-1]
}

// Took returns how long a try lasted, or has so far, in whole seconds.
func Took(try *v1.StepTry, now metav1.Time) time.Duration {
	return max(cmp.Or(try.EndTime, &now).Sub(try.StartTime.Time), 0).Round(time.Second)
}

// Ended reports whether a run does nothing more unless it is asked to.
func Ended(run *v1.HookRun) bool {
	return slices.Contains([]v1.HookPhase{v1.HookSucceeded, v1.HookFailed, v1.HookAborted, v1.HookSuperseded}, run.Status.Phase)
}

// AtWork reports whether a run is at a step, or is taking its template's pods back. It is not while it waits for its
// hook or for the new pods.
func AtWork(run *v1.HookRun) bool {
	reverts := !run.Status.Overtaken && run.Spec.Previous != "" && (StateOf(run) == Reverting || run.Status.Reverted)
	return reverts || slices.Contains([]v1.HookPhase{v1.HookPre, v1.HookMid, v1.HookPost}, run.Status.Phase)
}

// Blocks reports whether the run's template must not be rolled out until someone retries or skips.
func Blocks(run *v1.HookRun) bool {
	status := &run.Status
	return status.Phase == v1.HookAborted || (status.Phase == v1.HookFailed && (Stage(run) != v1.HookPost || status.Reverted))
}

// Refused returns the attempt under way, if the API server refuses its pod.
func Refused(run *v1.HookRun) *v1.StepTry {
	if try := LastTry(Step(run)); try != nil && !Ended(run) && try.EndTime == nil && try.Reason == string(diagnose.PodCreationRefused) {
		return try
	}
	return nil
}

// Troubled reports whether the run is what is wrong with its workload, given that it is the newest.
func Troubled(run *v1.HookRun) bool {
	status := &run.Status
	// A template that was kept has been given up by its deployer once the workload has another.
	return (status.Phase == v1.HookFailed && status.Reverted && status.Template != v1.TemplateKept) || Refused(run) != nil ||
		(!status.Overtaken && Condition(run).Reason != reasonSettling && slices.Contains([]v1.HookPhase{v1.HookWaiting, v1.HookFailed, v1.HookAborted}, status.Phase))
}

// Unsettled reports whether the run is under way or troubled, given that it is the newest.
func Unsettled(run *v1.HookRun) bool { return !Ended(run) || Troubled(run) }

// Condition returns the run's Succeeded condition.
func Condition(run *v1.HookRun) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(run.Status.Conditions, v1.ConditionSucceeded), &metav1.Condition{LastTransitionTime: run.CreationTimestamp})
}

// Title names a step, as in "pre hook schema".
func Title(step *v1.StepRun) string {
	return strings.ToLower(string(step.Stage)) + " hook " + step.Name
}

// Remedy says what can be done about a troubled run.
func Remedy(run *v1.HookRun) string {
	target := arguments(run)
	if run.Status.Phase == v1.HookWaiting {
		return "apply the RolloutHook that the " + SubjectOf(run).Kind.Kind + " names, or give up: podsteward hooks abort " + target
	}
	if root := run.Status.Root; root != nil {
		return root.Fix + "; to roll out the same template again: podsteward hooks retry " + target
	}
	if step := Step(run); step != nil && step.Approval != nil {
		return "podsteward hooks retry " + target + " asks for the approval again"
	}
	if try := Refused(run); try != nil {
		return try.Advice + "; the hook goes on by itself if that is done before its timeout"
	}
	remedy := "podsteward hooks retry " + target + " (or skip)"
	if run.Status.Phase == v1.HookFailed {
		remedy = "podsteward hooks retry " + target + " (or skip, or abort); a step that is changed runs again by itself"
	}
	if try := LastTry(Step(run)); try != nil && try.Advice != "" {
		remedy = try.Advice + "; then " + remedy
	}
	return remedy
}

// arguments name a run's workload in a command.
func arguments(run *v1.HookRun) string { return SubjectOf(run).Argument() + " -n " + run.Namespace }

// Newest returns the run that tells most of each workload: the one for its template, or else its last.
func Newest(runs []v1.HookRun) []*v1.HookRun {
	sorted := make([]*v1.HookRun, len(runs))
	for i := range runs {
		sorted[i] = &runs[i]
	}
	past := map[bool]int{true: 1}
	slices.SortFunc(sorted, func(a, b *v1.HookRun) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(SubjectOf(a).String(), SubjectOf(b).String()), cmp.Compare(past[a.Status.Overtaken], past[b.Status.Overtaken]),
			b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(b.Spec.Sequence, a.Spec.Sequence))
	})
	return slices.CompactFunc(sorted, func(a, b *v1.HookRun) bool {
		return a.Namespace == b.Namespace && SubjectOf(a) == SubjectOf(b)
	})
}
