// Package hook decides about rollout hooks: which run a template gets, how a run goes from state to state, and how far
// its rollout may go meanwhile. It is pure, and knows what is rolled out only as a Workload.
package hook

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/podrun"
)

// State is where a run stands. It is finer than the phase, follows from the status, and is never stored.
type State string

// The states.
const (
	AwaitingHook State = "AwaitingHook" // The run has no steps yet.
	BetweenSteps State = "BetweenSteps" // No step is under way. The next may be waiting for other pods to end.
	Running      State = "Running"      // An attempt is stored, and has no verdict.
	BackingOff   State = "BackingOff"   // An attempt has failed, and the step has more.
	RollingOut   State = "RollingOut"   // Pre and mid have passed, and the new pods are coming up.
	Reverting    State = "Reverting"    // A step has failed, and the old revision is to be brought back.
	Succeeded    State = "Succeeded"
	Failed       State = "Failed"
	Aborted      State = "Aborted"
	Superseded   State = "Superseded"
)

// StateOf returns a run's state.
func StateOf(run *v1.HookRun) State {
	switch status, stage, try := &run.Status, Stage(run), LastTry(Step(run)); {
	case status.Phase == "" || status.Phase == v1.HookWaiting:
		return AwaitingHook
	case status.Phase == v1.HookFailed && !status.Reverted && (stage == v1.HookMid || (stage == v1.HookPost && status.RevertOnPostFailure)):
		return Reverting
	case Ended(run) || status.Phase == v1.HookRollingOut:
		return State(status.Phase)
	case try == nil:
		return BetweenSteps
	case try.EndTime == nil:
		return Running
	}
	return BackingOff
}

// Next makes one transition. Its caller stores the status, takes the action, notes the answer in the rollout and calls
// again, until the action is Wait. docs/hooks.md has the diagram.
func Next(run *v1.HookRun, rollout *Rollout, now time.Time) Decision {
	m := &machine{Rollout: rollout, run: run.DeepCopy(), facts: rollout.Workload.Facts(), now: now}
	m.Action = m.transition(run == rollout.Choice.Run, rollout.bypassed(run))
	timer := requeue.Timer{Now: now, Next: m.RequeueAt}
	timer.RequeueAt(m.firstLook())
	m.Status, m.RequeueAt = m.run.Status, timer.Next
	return m.Decision
}

// transition has the edges that leave many states, and then each state's own.
func (m *machine) transition(chosen, bypassed bool) Action {
	run, status, step := m.run, &m.run.Status, Step(m.run)
	status.Overtaken = !chosen
	if chosen {
		m.noteRevision()
	} else {
		m.letGo()
	}
	switch {
	case !chosen && bypassed:
		status.Reverted = false
		m.end(v1.HookSuperseded, "The rollout was released without its hooks")
		return Continue
	case Requested(Abort, m.Workload, run):
		status.Requests++
		return m.end(v1.HookAborted, "The rollout was aborted, and its template stays held until it is retried")
	case !chosen && !Ended(run):
		return m.end(v1.HookSuperseded, "The "+SubjectOf(run).Kind.Kind+" has gone on to another template, or no longer has hooks")
	case !chosen:
		return Wait
	case step != nil && step.Approval == nil && status.Root == nil && Requested(Skip, m.Workload, run):
		status.Requests, status.Reverted, status.Template, status.FailedStep = status.Requests+1, false, "", nil
		m.stop(step, v1.StepSkipped)
		m.enter(step.Stage, "Skipped", "The "+Title(step)+" was skipped")
		m.event(Event{Reason: "HookSkipped", Note: "Skipped the " + Title(step) + ", as asked"})
		return StopPods
	case m.mustLook() && m.Stuck == nil:
		return Diagnose
	case m.mustLook() && m.isStuckByItself():
		return m.revertStuck()
	}
	switch StateOf(run) {
	case AwaitingHook:
		return m.awaitHook()
	case BetweenSteps, BackingOff, RollingOut:
		return m.proceed(step)
	case Running:
		return m.follow(step)
	case Reverting:
		return m.revert(step)
	case Failed:
		return m.afterFailure(step)
	default:
		return Wait
	}
}

func (m *machine) noteRevision() {
	status := &m.run.Status
	status.Revision = cmp.Or(m.facts.Revision, status.Revision)
	if m.run.Spec.StatefulSet != "" {
		status.ControllerRevision = cmp.Or(m.facts.Name, status.ControllerRevision)
	} else {
		status.ReplicaSet = cmp.Or(m.facts.Name, status.ReplicaSet)
	}
}

// proceed starts an attempt at the step or, after the last, ends the run, unless something has to happen first.
func (m *machine) proceed(step *v1.StepRun) Action {
	run, stage := m.run, Stage(m.run)
	if m.EarlierPod != "" {
		return m.hold(run.Status.Phase, "EarlierHook", m.EarlierPod, "The rollout waits for hook pod "+m.EarlierPod+" to end")
	}
	run.Status.Released = run.Status.Released || stage == v1.HookPost
	switch {
	case stage == v1.HookPost && !m.facts.Complete:
		return m.rollOut()
	case step == nil && guarded(run) && m.Answer.To != ListPods:
		return ListPods
	case step == nil && guarded(run) && slices.ContainsFunc(m.Answer.Pods, m.mayYetFail):
		m.RequeueAt = m.now.Add(podrun.Poll)
		return m.rollOut()
	case len(run.Status.Steps) == 0 && run.Spec.Rollback:
		return m.end(v1.HookSucceeded, "The rollback is complete, and ran no hooks")
	case step == nil:
		return m.end(v1.HookSucceeded, "The rollout and its hooks are complete")
	case m.lacksTurn(step):
		return m.awaitTurn(step)
	case stage != v1.HookPre && m.facts.OldScaledDown && m.Answer.To != ListPods:
		return ListPods
	case slices.ContainsFunc(m.Answer.Pods, m.holdsUp):
		m.RequeueAt = m.now.Add(time.Second) // The workload's own pods cause no reconcile.
		fallthrough
	case stage != v1.HookPre && !m.facts.OldScaledDown:
		return m.enter(stage, "OldPods", "The "+Title(step)+" waits for the old pods to end")
	case m.now.Before(nextAttempt(step)):
		m.RequeueAt = nextAttempt(step)
		return Wait
	}
	return m.start(step)
}

// follow takes the verdict of the attempt under way, if there is one yet.
func (m *machine) follow(step *v1.StepRun) Action {
	switch {
	case step.Pause != nil:
		return m.judge(step, m.paused(step))
	case step.Approval != nil:
		return m.judge(step, m.approved(step))
	case step.Check != "":
		return m.followCheck(step)
	case m.Answer.To != RunPod:
		return RunPod
	}
	return m.judge(step, m.Answer.Outcome)
}

func (m *machine) judge(step *v1.StepRun, o podrun.Outcome) Action {
	try := LastTry(step)
	try.Reason, try.Message, try.Advice, try.Log = o.Reason, o.Message, cmp.Or(adviceOnStep(m.run, step, o.Reason), o.Advice), o.Log
	if o.State == podrun.Running {
		m.RequeueAt = o.Next
		return m.noteRefusal(step)
	}
	try.EndTime = new(metav1.NewTime(o.Ended))
	for i := range len(step.Tries) - 1 {
		step.Tries[i].Log = nil
	}
	if o.Reason == v1.ReasonTimedOut && runsPod(step) {
		try.Advice = "find out from its log what took so long, or raise the step's timeout in RolloutHook " + m.run.Status.Hook
	}
	switch {
	case o.State == podrun.Succeeded:
		step.State = v1.StepSucceeded
		m.event(Event{Reason: "HookSucceeded", Note: passed(step), Stage: step.Stage, Outcome: "succeeded"})
	case AttemptsUsed(step) < int(step.Attempts) && len(step.Tries) < maxTries:
		m.enter(step.Stage, "Retrying", failure(step))
		m.event(Event{Type: corev1.EventTypeWarning, Reason: "HookAttemptFailed", Note: failure(step), Stage: step.Stage, Outcome: "retried"})
	case step.OnFailure == v1.FailureIgnore:
		step.State = v1.StepIgnored
		m.event(Event{Type: corev1.EventTypeWarning, Reason: "HookFailureIgnored", Note: failure(step), Stage: step.Stage, Outcome: "ignored"})
	default:
		step.State, m.run.Status.FailedStep = v1.StepFailed, &v1.FailedStep{Hash: hashOf(&step.HookStep)}
		m.enter(v1.HookFailed, o.Reason, failure(step))
		m.event(Event{Type: corev1.EventTypeWarning, Reason: "HookFailed", Note: failure(step), Stage: step.Stage, Outcome: "failed"})
	}
	if o.Pod != nil && !kubepod.Finished(o.Pod) {
		return StopPods
	}
	return Continue
}
