package hook

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Stuck is how the new pods of a rollout fare.
type Stuck struct {
	// Root is nil unless some have had a fault for as long as the run allows.
	Root *v1.Root
	// Doubt is empty if the new template has brought that root. Otherwise it says why going back may not help.
	Doubt string
}

// probation is how long a new pod must have been ready for a run with revertWhenStuckFor to end. One that has no
// readiness probe is ready until it crashes.
const probation = 10 * time.Second

// guarded reports whether a run is to be reverted if its new pods get stuck now.
func guarded(run *v1.HookRun) bool {
	return run.Status.RevertWhenStuckFor != nil && run.Status.Released && !Ended(run)
}

// firstLook is the earliest that the new pods can have been stuck for long enough, or zero if that does not matter.
func (m *machine) firstLook() time.Time {
	if !guarded(m.run) {
		return time.Time{}
	}
	return lastEnd(m.run, func(step *v1.StepRun) bool { return step.Stage != v1.HookPost }).Add(m.run.Status.RevertWhenStuckFor.Duration)
}

func (m *machine) mustLook() bool { return guarded(m.run) && !m.now.Before(m.firstLook()) }

// doubt returns why a rollout that is stuck is not reverted, or "".
func (m *machine) doubt() string {
	if !m.run.Spec.PreviousAvailable || !m.canGoBack(m.run) {
		return "there is no earlier revision that worked"
	}
	return m.Stuck.Doubt
}

func (m *machine) isStuckByItself() bool { return m.Stuck.Root != nil && m.doubt() == "" }

func (m *machine) revertStuck() Action {
	root := m.Stuck.Root
	if step := Step(m.run); step != nil && step.State == v1.StepRunning {
		m.stop(step, v1.StepStopped)
	}
	m.run.Status.Root = root.DeepCopy()
	// Its advice would be to go back, and kubectl rollout undo would now bring the failed template.
	if root.Cause == "BadRevision" {
		m.run.Status.Root.Fix = "correct what changed, and deploy again. The earlier revision is back already"
	}
	stuck := fmt.Sprintf("new pods were stuck for %s: %s on %s", text.Duration(m.run.Status.RevertWhenStuckFor.Duration), root.Cause, root.Object)
	if root.Message != "" {
		stuck += ": " + text.Bound(root.Message, text.MaxMessage/2)
	}
	m.enter(v1.HookFailed, root.Cause, "The "+stuck)
	m.bringBack("the " + stuck)
	return StopPods
}

// rollOut waits for the new pods, and says so if they are stuck and that is no reason to go back.
func (m *machine) rollOut() Action {
	message := "The rollout is under way"
	if m.mustLook() && m.Stuck.Root != nil {
		root := m.Stuck.Root
		message = fmt.Sprintf("The new pods are stuck, for %s on %s. The rollout is not reverted, since %s", root.Cause, root.Object, m.doubt())
		m.event(Event{Type: corev1.EventTypeWarning, Reason: "RolloutNotReverted", Note: message, Key: m.run.Name + " " + root.Cause + " " + root.Object})
	}
	return m.enter(v1.HookRollingOut, string(v1.HookRollingOut), message)
}

// mayYetFail reports whether a new pod has not been ready for long. One that has been restarted needs the whole time.
func (m *machine) mayYetFail(pod corev1.Pod) bool {
	if m.Workload.IsOld(&pod) || !kubepod.Slim(&pod).Active() || pod.Labels[v1.RunLabel] != "" {
		return false
	}
	needed := m.run.Status.RevertWhenStuckFor.Duration
	if !slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 }) {
		needed = min(needed, probation)
	}
	return !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue && m.now.Sub(c.LastTransitionTime.Time) >= needed
	})
}
