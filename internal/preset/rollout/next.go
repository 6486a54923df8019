package rollout

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
)

// Facts are what the operator has seen of a rollout.
type Facts struct {
	// Request is the value of the preset's annotation.
	Request string
	Fleet   Fleet
	// Fault is a root that the new content has brought, if there is one.
	Fault *v1.Root
	// Doubts are about the workloads whose new pods fail for a reason that is not shown to be the new content.
	Doubts map[preset.Rank]Doubt
	// DesertedSince is zero unless the stage is Deserted.
	DesertedSince time.Time
	// Repairs is false if nothing restarts workloads, whatever the preset's policy.
	Repairs bool
}

// Doubt says why a failure halts nothing.
type Doubt struct {
	Why string
	// Unrelated means that it is known to have another reason, so the stage need not wait for the workload either.
	Unrelated bool
}

// Outcome is a step that a rollout takes.
type Outcome string

// The outcomes.
const (
	StageStarted Outcome = "stage_started"
	Completed    Outcome = "completed"
	Halted       Outcome = "halted"
	Aborted      Outcome = "aborted"
)

// Decision is a rollout's next state.
type Decision struct {
	State v1.PresetRolloutStatus
	// Condition is RolledOut, without its type.
	Condition metav1.Condition
	// Outcome is empty if the rollout stays where it was. Note describes it, and names no workload.
	Outcome Outcome
	Note    string
	// Next is when time alone would change the decision, or zero.
	Next time.Time
}

// desertedFor outlasts the gap between the old and the new pods of a workload, and the time to notice that those are refused.
const desertedFor = time.Minute

type machine struct {
	Decision
	Facts
	requeue.Timer
	preset *preset.Preset
}

// Next takes a staged preset and its state. It takes one step at most, so that each is stored before the next follows from it.
func Next(p *preset.Preset, state v1.PresetRolloutStatus, facts Facts, now time.Time) Decision {
	m := &machine{Decision: Decision{State: *state.DeepCopy()}, Facts: facts, Timer: requeue.Timer{Now: now}, preset: p}
	request := m.takeRequest()
	switch progressing := m.State.Phase == v1.PresetProgressing; {
	case request == Finish:
		m.complete("on request")
	case request == Retry:
		m.State = p.Restarted(m.State)
		m.advance("on request")
	case !progressing:
	case m.Fault != nil:
		m.State.Root = m.Fault
		m.stop(v1.PresetHalted, Halted, "halted, because it breaks pods")
	case request == Abort:
		m.stop(v1.PresetAborted, Aborted, "was aborted")
	case request == Promote:
		m.advance("on request")
	case m.State.Stage == 0:
		m.advance("")
	case m.proof().passed:
		m.advance("after " + text.Duration(p.Soak()) + " of healthy pods")
	case !m.DesertedSince.IsZero():
		m.refill()
	}
	if m.State.Phase == v1.PresetProgressing {
		m.noteFailing()
	}
	m.Condition = m.condition()
	m.Decision.Next = m.Timer.Next
	return m.Decision
}

func (m *machine) stages() []int32 { return m.preset.Spec.Rollout.Stages }

// percent allows for stages that were taken out of the spec in mid-rollout.
func (m *machine) percent() int32 { return m.stages()[min(int(m.State.Stage), len(m.stages()))-1] }

func (m *machine) advance(why string) {
	if int(m.State.Stage) >= len(m.stages()) {
		m.complete(why)
		return
	}
	state := &m.State
	state.Stage++
	state.StageStartTime = new(metav1.NewTime(m.Now).Rfc3339Copy())
	if state.StartTime == nil {
		state.StartTime = state.StageStartTime
	}
	state.Share.Earlier = state.Share.Size
	state.Share = m.Fleet.Widen(state.Share, m.percent())
	m.report(StageStarted, fmt.Sprintf("goes to %d%% of the workloads, in stage %d of %d", m.percent(), state.Stage, len(m.stages())), why)
}

// refill gives a stage another workload once all of its own have gone.
func (m *machine) refill() {
	at := m.DesertedSince.Add(desertedFor)
	if m.State.Share.First == 0 {
		// The rollout began before there was any, so none is on its way back.
		at = m.Now
	}
	m.RequeueAt(at)
	if !at.After(m.Now) {
		m.State.Share = m.Fleet.Widen(m.State.Share, 1)
	}
}

func (m *machine) complete(why string) {
	m.State = m.preset.Completed(m.State)
	m.report(Completed, "goes to all workloads, and is now the last good content", why)
}

func (m *machine) stop(phase v1.PresetRolloutPhase, outcome Outcome, what string) {
	m.State.Withdrawn = preset.Withdraw(m.State)
	m.State.Phase, m.State.FailingBefore = phase, nil
	m.report(outcome, what+". "+m.fallback(), "")
}

func (m *machine) report(outcome Outcome, what, why string) {
	m.Outcome, m.Note = outcome, "Revision "+m.State.Revision+" "+what
	if why != "" {
		m.Note += ", " + why
	}
}

// noteFailing remembers how the workloads of the stage fare for as long as they have only old pods, which may then go.
func (m *machine) noteFailing() {
	failing := m.State.FailingBefore
	for _, w := range m.Fleet.In(m.State.Share) {
		switch at, fails := slices.Index(failing, int64(w.Rank)), w.failsAnyway() || w.loops(m.Now); {
		case len(w.New) > 0, len(w.Old) == 0, !w.lasts():
		case at < 0 && fails && len(failing) < v1.MaxFailingBefore:
			failing = append(failing, int64(w.Rank))
		case at >= 0 && !fails:
			failing = slices.Delete(failing, at, at+1)
		}
	}
	m.State.FailingBefore = failing
}

// FailedBefore reports whether a workload is known to have been failing before it got the content.
func FailedBefore(state *v1.PresetRolloutStatus, w *Workload) bool {
	return slices.Contains(state.FailingBefore, int64(w.Rank))
}
