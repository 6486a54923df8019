package hook

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/condition"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// Action is what Next asks of its caller.
type Action string

// The actions. Next asks for a read only when it needs one, since each is a request to the API server.
const (
	Wait      Action = "Wait"      // Nothing, until something changes or RequeueAt.
	Continue  Action = "Continue"  // Nothing but to call Next again.
	ReadHook  Action = "ReadHook"  // Get the RolloutHook that the workload names.
	ListPods  Action = "ListPods"  // List the workload's pods.
	RunPod    Action = "RunPod"    // Create the attempt's pod if that is still to be done, and judge it.
	TakeTurn  Action = "TakeTurn"  // Ask for leave to start the next attempt, and note in the rollout whose turn it is.
	StopPods  Action = "StopPods"  // Stop those that PodsToStop names.
	ReadCheck Action = "ReadCheck" // Get the step's SyntheticCheck.
	RunCheck  Action = "RunCheck"  // Ask for a run of that.
	Diagnose  Action = "Diagnose"  // Note in the rollout how the new pods fare.
	Revert    Action = "Revert"    // Give the workload the template of the run's previous revision.
)

// Answer is what came of the last action. It is good for one call of Next.
type Answer struct {
	To      Action
	Hook    *v1.RolloutHook    // It is nil if there is none.
	Check   *v1.SyntheticCheck // Likewise.
	Pods    []corev1.Pod
	Outcome podrun.Outcome
}

// Decision is one transition.
type Decision struct {
	Status    v1.HookRunStatus
	Events    []Event
	Action    Action
	RequeueAt time.Time
}

// MustStore reports whether the status has to be stored before the action. Each new attempt and each verdict has an
// Event, so those are. Anything less goes with the next write.
func (d Decision) MustStore() bool {
	return len(d.Events) > 0 || d.Action == Wait || d.Action == TakeTurn || d.Action == RunCheck || d.Action == Revert
}

// Event is about the workload, and is written once the status is stored.
type Event struct {
	Type, Reason, Note string       // Without a type it is Normal.
	Key                string       // It is set for something that lasts, which is reported once in a run.
	Stage              v1.HookPhase // This and Outcome are set for the end of an attempt, which is counted.
	Outcome            string
}

// A machine is one call of Next, with its own copy of the run. Here is what its transitions do to that.
type machine struct {
	*Rollout
	Decision
	run   *v1.HookRun
	facts Facts
	now   time.Time
}

func (m *machine) event(e Event) { m.Events = append(m.Events, e) }

// enter sets the phase and the condition. Like hold and end, it returns Wait.
func (m *machine) enter(phase v1.HookPhase, reason, message string) Action {
	m.run.Status.Phase = phase
	c := metav1.Condition{Type: v1.ConditionSucceeded, Status: metav1.ConditionUnknown, Reason: reason, Message: message}
	if phase == v1.HookSucceeded {
		c.Status = metav1.ConditionTrue
	} else if Ended(m.run) {
		c.Status = metav1.ConditionFalse
	}
	condition.Set(&m.run.Status.Conditions, m.run.Generation, m.now, c)
	return Wait
}

// hold is enter for an object that holds the rollout up, and that nothing else would report.
func (m *machine) hold(phase v1.HookPhase, reason, object, message string) Action {
	m.event(Event{Reason: "RolloutHeld", Note: message, Key: m.run.Name + " " + reason + " " + object})
	return m.enter(phase, reason, message)
}

func (m *machine) end(phase v1.HookPhase, message string) Action {
	if step := Step(m.run); step != nil && step.State == v1.StepRunning {
		m.stop(step, v1.StepStopped)
	}
	m.event(Event{Reason: "Hooks" + string(phase), Note: m.run.Name + ": " + message})
	return m.enter(phase, string(phase), message)
}

// stop ends a step. Its pod is removed as any that no running step has.
func (m *machine) stop(step *v1.StepRun, state v1.StepState) {
	step.State = state
	if try := LastTry(step); try != nil && try.EndTime == nil {
		try.EndTime = new(metav1.NewTime(m.now))
	}
}

// copySteps gives the run a hook's steps. Those that the run which it retries got through stay as they were.
func (m *machine) copySteps(hook v1.RolloutHookSpec) {
	status := &m.run.Status
	status.RevertOnPostFailure, status.Serial = hook.RevertOnPostFailure, hook.Concurrency == v1.HooksSerial
	if m.run.Spec.Rollback && hook.OnRollback != v1.RollbackRun {
		return
	}
	status.RevertWhenStuckFor = hook.RevertWhenStuckFor
	earlier := cmp.Or(m.first(func(run *v1.HookRun) bool { return run.Name == m.run.Spec.RetryOf }), &v1.HookRun{})
	status.Released = earlier.Status.Released && !Blocks(earlier)
	add := func(stage v1.HookPhase, steps []v1.HookStep) {
		for _, step := range steps {
			next := v1.StepRun{Stage: stage, HookStep: step, State: v1.StepPending}
			if at := slices.IndexFunc(earlier.Status.Steps, func(s v1.StepRun) bool { return s.Stage == stage && s.Name == step.Name && through(s) }); at >= 0 {
				next = *earlier.Status.Steps[at].DeepCopy()
			} else if (stage == v1.HookMid && !m.facts.Recreates) || (stage != v1.HookPost && status.Released) {
				next.State = v1.StepSkipped
			}
			status.Steps = append(status.Steps, next)
		}
	}
	add(v1.HookPre, hook.Pre)
	add(v1.HookMid, hook.Mid)
	add(v1.HookPost, hook.Post)
}

// holdsUp is for what a workload's status does not count: the old pods that are terminating.
func (m *machine) holdsUp(pod corev1.Pod) bool {
	abandoned := Stage(m.run) == v1.HookPost && pod.DeletionTimestamp != nil && m.now.Sub(pod.DeletionTimestamp.Time) > podrun.AbandonAfter
	return m.Workload.IsOld(&pod) && !kubepod.Finished(&pod) && !abandoned
}

// nextAttempt is zero for the first. The pause doubles from two seconds to a minute.
func nextAttempt(step *v1.StepRun) time.Time {
	if try := LastTry(step); try != nil {
		return try.EndTime.Add(min(time.Second<<min(len(step.Tries), 6), time.Minute))
	}
	return time.Time{}
}

func (m *machine) start(step *v1.StepRun) Action {
	step.State = v1.StepRunning
	step.Tries = append(step.Tries, m.newTry(step))
	reason, message := running(m.run, step)
	m.enter(step.Stage, reason, message)
	if step.Stage != v1.HookPost {
		message += "; the rollout is held until it has passed, whatever other Events say of scaling"
	}
	m.event(Event{Reason: "HookStarted", Note: message})
	if !runsPod(step) {
		return Continue
	}
	return RunPod
}

// noteRefusal says when an attempt's pod is refused, since there is then no pod to diagnose, and when it no longer is.
// Likewise for a check that does not exist.
func (m *machine) noteRefusal(step *v1.StepRun) Action {
	const reason = string(diagnose.PodCreationRefused)
	known := Condition(m.run).Reason == reason
	if try := Refused(m.run); try != nil {
		message := fmt.Sprintf("The pod of the %s is refused: %s", Title(step), try.Message)
		m.enter(m.run.Status.Phase, reason, message)
		if !known {
			m.event(Event{Type: corev1.EventTypeWarning, Reason: "HookPodRefused", Note: message})
		}
	} else if known || step.Check != "" {
		reason, message := running(m.run, step)
		m.enter(m.run.Status.Phase, reason, message)
	}
	return Wait
}

func failure(step *v1.StepRun) string {
	try := LastTry(step)
	message := fmt.Sprintf("The %s failed: %s: %s", Title(step), try.Reason, try.Message)
	if len(try.Log) > 0 {
		message = text.WithLog(text.Bound(message, text.MaxMessage/2), "ends", try.Log[len(try.Log)-1])
	}
	return message
}
