package hook

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// The reasons of a run's condition while it is at a step that only waits.
const (
	reasonPaused           = "Paused"
	reasonAwaitingApproval = "AwaitingApproval"
)

// defaultTimeout is the one that the API server gives every step, whatever its kind.
const defaultTimeout = 10 * time.Minute

func runsPod(step *v1.StepRun) bool { return step.Check == "" && !onlyWaits(step) }

func onlyWaits(step *v1.StepRun) bool { return step.Pause != nil || step.Approval != nil }

// Pauses reports whether a run is at an approval or a pause.
func Pauses(run *v1.HookRun) bool {
	step := Step(run)
	return step != nil && onlyWaits(step) && step.State == v1.StepRunning && !Ended(run)
}

// ResumedAt returns when a run last got past an approval or a pause, or else when it began.
func ResumedAt(run *v1.HookRun) time.Time { return lastEnd(run, onlyWaits) }

// lastEnd returns that of the last attempt at the steps that fit, or else when the run began.
func lastEnd(run *v1.HookRun, fits func(*v1.StepRun) bool) time.Time {
	last := run.CreationTimestamp.Time
	for i := range run.Status.Steps {
		if try := LastTry(&run.Status.Steps[i]); try != nil && try.EndTime != nil && try.EndTime.After(last) && fits(&run.Status.Steps[i]) {
			last = try.EndTime.Time
		}
	}
	return last
}

func (m *machine) newTry(step *v1.StepRun) v1.StepTry {
	try := v1.StepTry{PodRun: podrun.Begin("", m.now, step.Timeout.Duration)}
	if runsPod(step) {
		try.Pod = PodName(m.run, step)
	}
	if step.Pause != nil {
		try.Deadline = podrun.Begin("", m.now, step.Pause.Duration).Deadline
	}
	if step.Approval != nil {
		try.ApprovalID = m.Random
		if step.Timeout.Duration == defaultTimeout {
			try.Deadline = metav1.Time{}
		}
	}
	return try
}

// running returns the reason and the message for an attempt that is under way.
func running(run *v1.HookRun, step *v1.StepRun) (reason, message string) {
	try, limit := LastTry(step), "with no time limit"
	if !try.Deadline.IsZero() {
		limit = "until " + try.Deadline.UTC().Format(time.RFC3339)
	}
	switch {
	case step.Pause != nil:
		return reasonPaused, fmt.Sprintf("The %s pauses for %s, %s", Title(step), text.Duration(step.Pause.Duration), limit)
	case step.Approval != nil:
		return reasonAwaitingApproval, fmt.Sprintf("The %s waits for approval, %s: podsteward hooks approve %s", Title(step), limit, arguments(run))
	case try.Reason == reasonCheckMissing:
		return "Running", fmt.Sprintf("The %s waits for SyntheticCheck %s, which does not exist, %s", Title(step), step.Check, limit)
	case step.Check != "":
		return "Running", fmt.Sprintf("Running the %s, a new run of SyntheticCheck %s", Title(step), step.Check)
	}
	return "Running", fmt.Sprintf("Running the %s in pod %s", Title(step), try.Pod)
}

func passed(step *v1.StepRun) string {
	if by := LastTry(step).ApprovedBy; by != "" {
		return "The " + Title(step) + " was approved by " + by
	}
	return "The " + Title(step) + " has passed"
}

// paused is the outcome of a pause, which ends at its deadline.
func (m *machine) paused(step *v1.StepRun) podrun.Outcome {
	if end := LastTry(step).Deadline.Time; m.now.Before(end) {
		return podrun.Outcome{Next: end}
	}
	return podrun.Outcome{State: podrun.Succeeded, Ended: m.now}
}
