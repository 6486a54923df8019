package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// revert records that the old revision is to come back. Permit then lets its pods do so.
func (m *machine) revert(step *v1.StepRun) Action {
	if !m.canGoBack(m.run) {
		m.enter(v1.HookFailed, Condition(m.run).Reason, "There is no earlier revision to bring back. "+failure(step))
		return m.afterFailure(step)
	}
	return m.bringBack("the " + Title(step) + " failed")
}

func (m *machine) bringBack(because string) Action {
	status, previous := &m.run.Status, SubjectOf(m.run).Revision(m.run.Spec.Previous)
	status.Reverted, status.Template = true, v1.TemplateRestoring
	note := "Brought back the template of " + previous + ", because " + because
	if m.facts.Declared {
		status.Template = v1.TemplateKept
		note = "Brought back the pods of " + previous + ", because " + because + ". The template stays as it was deployed"
	}
	m.event(Event{Type: corev1.EventTypeWarning, Reason: v1.ReasonRolloutReverted, Note: note})
	return Continue
}

// afterFailure restores the template if that is due, and otherwise looks for a change to the step.
func (m *machine) afterFailure(step *v1.StepRun) Action {
	status := &m.run.Status
	switch {
	case m.Answer.To == Revert:
		status.Template = ""
		return Wait
	// Once it is withdrawn, the failed revision cannot grow again, however soon its template is back.
	case status.Template == v1.TemplateRestoring && m.Workload.HasRevision(m.run.Spec.Previous) && (m.facts.Withdrawn || !m.facts.ScaledUp):
		return Revert
	case step == nil, status.Root != nil:
		return Wait
	case m.Answer.To != ReadHook:
		return ReadHook
	}
	hook := m.Answer.Hook
	if status.FailedStep == nil && hook != nil {
		// The run is from a release that did not follow steps, so what was changed before now starts nothing.
		status.FailedStep = &v1.FailedStep{Hash: hashOf(stepIn(hook, step))}
	}
	if failed := status.FailedStep; !StepChanged(m.run, hook, m.Workload) {
		if failed != nil {
			failed.ChangeTime, failed.RunAgain = nil, false
		}
		return Wait
	}
	return m.awaitRelease(status.FailedStep)
}

// awaitRelease lets a change to the step settle. In a rollback the template is about to change too, and in an upgrade
// the step may be the last release's for a moment longer.
func (m *machine) awaitRelease(failed *v1.FailedStep) Action {
	failed.ChangeTime = cmp.Or(failed.ChangeTime, new(metav1.NewTime(m.now.Truncate(time.Second))))
	m.RequeueAt = failed.ChangeTime.Add(settleTime)
	if VersionOf(m.Workload) != "" || !m.now.Before(m.RequeueAt) {
		failed.RunAgain, m.RequeueAt = true, time.Time{}
		m.event(Event{Reason: "HookChanged", Key: m.run.Name, Note: "The " + Title(Step(m.run)) + " has been changed, and runs again"})
	}
	return Wait
}

// letGo is for a run whose template the workload no longer has.
func (m *machine) letGo() {
	status := &m.run.Status
	if status.Template == v1.TemplateRestoring {
		status.Template = ""
	}
	if status.FailedStep != nil {
		status.FailedStep.ChangeTime, status.FailedStep.RunAgain = nil, false
	}
}

// StepChanged reports whether a run has failed at a step that is no longer as it was in a hook, which may be nil.
func StepChanged(run *v1.HookRun, hook *v1.RolloutHook, workload metav1.Object) bool {
	step, failed := Step(run), run.Status.FailedStep
	return run.Status.Phase == v1.HookFailed && step != nil && failed != nil && Fits(hook, workload) && hashOf(stepIn(hook, step)) != failed.Hash
}

func runsAgain(run *v1.HookRun) bool {
	return run.Status.Phase == v1.HookFailed && run.Status.FailedStep != nil && run.Status.FailedStep.RunAgain
}

// stepIn returns nil for a step that has been removed.
func stepIn(hook *v1.RolloutHook, step *v1.StepRun) *v1.HookStep {
	steps := map[v1.HookPhase][]v1.HookStep{v1.HookPre: hook.Spec.Pre, v1.HookMid: hook.Spec.Mid, v1.HookPost: hook.Spec.Post}[step.Stage]
	if at := slices.IndexFunc(steps, func(s v1.HookStep) bool { return s.Name == step.Name }); at >= 0 {
		return &steps[at]
	}
	return nil
}

func hashOf(step *v1.HookStep) string {
	encoded, _ := json.Marshal(step) // It came from JSON.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}

// Stopped reports whether a run keeps its workload's template from rolling out, with nothing under way to change that.
func Stopped(run *v1.HookRun, workload metav1.Object) bool {
	changed := run.Status.FailedStep != nil && run.Status.FailedStep.ChangeTime != nil
	return Blocks(run) && !changed && run.Status.Template != v1.TemplateRestoring && !Requested(Retry, workload, run) && !Requested(Skip, workload, run)
}
