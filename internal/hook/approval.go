package hook

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// An approval is a label and an annotation on the workload, so it takes the right to patch that. The label has the ID
// of the attempt. The chart's admission policy sees to it that the annotation has the name of whoever wrote the label.

// awaitedApproval returns the step at which a run waits for approval, or nil.
func awaitedApproval(run *v1.HookRun) *v1.StepRun {
	if !Pauses(run) || Step(run).Approval == nil || StateOf(run) != Running {
		return nil
	}
	return Step(run)
}

// Approver returns who has approved the last attempt at a step, or "".
func Approver(workload metav1.Object, step *v1.StepRun) string {
	if try := LastTry(step); try.ApprovalID == "" || workload.GetLabels()[v1.ApprovalLabel] != try.ApprovalID {
		return ""
	}
	return workload.GetAnnotations()[v1.ApproverAnnotation]
}

// approved is the outcome of an approval. It notes in the attempt who gave it.
func (m *machine) approved(step *v1.StepRun) podrun.Outcome {
	try := LastTry(step)
	try.ApprovedBy = text.Message(Approver(m.Workload, step))
	switch {
	case try.ApprovedBy != "":
		return podrun.Outcome{State: podrun.Succeeded, Ended: m.now}
	case !try.Deadline.IsZero() && !m.now.Before(try.Deadline.Time):
		return podrun.Outcome{State: podrun.Failed, Ended: m.now, Reason: v1.ReasonTimedOut, Message: "nobody approved it within " + text.Duration(step.Timeout.Duration)}
	}
	return podrun.Outcome{Next: try.Deadline.Time}
}

// Approvable returns the step that an approval would be for, or why there is none. Unless they are "", that must have
// the name and the run the revision.
func Approvable(run *v1.HookRun, name, revision string) (*v1.StepRun, error) {
	switch step := awaitedApproval(run); {
	case revision != "" && run.Status.Revision != revision:
		return nil, fmt.Errorf("the rollout is of revision %s, not of %s", cmp.Or(run.Status.Revision, "unknown"), revision)
	case step == nil && run.Status.Phase == v1.HookFailed:
		return nil, fmt.Errorf("run %s has failed, and waits for no approval until podsteward hooks retry: %s", run.Name, Condition(run).Message)
	case step == nil:
		return nil, fmt.Errorf("run %s waits for no approval, and none can be given in advance: %s", run.Name, cmp.Or(Condition(run).Message, "it has not begun"))
	case name != "" && step.Name != name:
		return nil, fmt.Errorf("run %s is at the %s, not at %s", run.Name, Title(step), name)
	default:
		return step, nil
	}
}

// HasSpentApproval reports whether the workload has an approval, or half of one, that no attempt waits for. It is to be
// asked after the chosen run has gone as far as it can.
func (r *Rollout) HasSpentApproval() bool {
	return r.Workload.GetLabels()[v1.ApprovalLabel]+r.Workload.GetAnnotations()[v1.ApproverAnnotation] != ""
}
