package hook

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	checks "github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

const reasonCheckMissing = "CheckMissing"

// followCheck asks for a run of the step's check, and takes the verdict of the first that started after the attempt.
func (m *machine) followCheck(step *v1.StepRun) Action {
	try, check := LastTry(step), m.Answer.Check
	// A check's changes cause no reconcile.
	m.RequeueAt = m.now.Add(time.Second)
	switch m.Answer.To {
	case RunCheck:
		return Wait
	case ReadCheck:
	default:
		return ReadCheck
	}
	if check == nil {
		return m.judge(step, m.withoutVerdict(step, podrun.Outcome{
			Reason: reasonCheckMissing, Message: "there is no SyntheticCheck " + step.Check,
			Advice: "create SyntheticCheck " + step.Check + ", or correct its name in RolloutHook " + m.run.Status.Hook,
		}))
	}
	outcome, asked := m.withoutVerdict(step, podrun.Outcome{}), checks.OpenRequest(check) != ""
	// A resident runner may be at work on an open request already, and that run would not be a new one.
	if try.AfterCheckRun == nil && asked && checks.IsResident(check) {
		return m.judge(step, outcome)
	}
	// One that has been made anew counts from the start.
	after := min(ptr.Deref(try.AfterCheckRun, check.Status.RunCount), check.Status.RunCount)
	try.AfterCheckRun = &after
	if run := checks.Answer(check, after); run != nil {
		return m.judge(step, m.outcomeOf(step, *run))
	}
	// Anybody's request that is still open will do, and a run that is interrupted is repeated unasked.
	if outcome.State == podrun.Running && !asked && (check.Status.RunCount == after || checks.IsResident(check)) {
		return RunCheck
	}
	return m.judge(step, outcome)
}

func (m *machine) outcomeOf(step *v1.StepRun, run v1.CheckRun) podrun.Outcome {
	if run.Result == v1.RunPassed {
		return podrun.Outcome{State: podrun.Succeeded, Ended: m.now}
	}
	return podrun.Outcome{
		State: podrun.Failed, Ended: m.now, Reason: cmp.Or(run.Reason, v1.ReasonCheckFailed), Advice: run.Advice, Log: run.Log,
		Message: text.Message(fmt.Sprintf("run %d of SyntheticCheck %s failed: %s", run.Number, step.Check, strings.Join(run.Errors, "; "))),
	}
}

// withoutVerdict returns an outcome that waits, or fails if the time is up.
func (m *machine) withoutVerdict(step *v1.StepRun, o podrun.Outcome) podrun.Outcome {
	if m.now.Before(LastTry(step).Deadline.Time) {
		o.Next = m.RequeueAt
		return o
	}
	o.State, o.Ended, o.Reason = podrun.Failed, m.now, cmp.Or(o.Reason, v1.ReasonTimedOut)
	o.Message = cmp.Or(o.Message, fmt.Sprintf("SyntheticCheck %s gave no verdict within %s", step.Check, text.Duration(step.Timeout.Duration)))
	o.Advice = cmp.Or(o.Advice, "see whether the check runs at all, with podsteward checks run "+step.Check+" -n "+m.run.Namespace+", or raise the step's timeout")
	return o
}
