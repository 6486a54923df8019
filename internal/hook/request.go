package hook

import (
	"cmp"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Verb is what a user asks of a run.
type Verb string

// The verbs.
const (
	Retry Verb = "retry"
	Skip  Verb = "skip"
	Abort Verb = "abort"
)

// Request returns the value of v1.HooksRequestAnnotation. It is good for one run and one time, because kubectl rollout undo
// brings old annotations back.
func Request(verb Verb, run *v1.HookRun) string {
	request := fmt.Sprint(verb, " ", run.UID, " ", run.Status.Requests)
	if step := Step(run); step != nil && verb == Skip {
		request += " " + string(step.Stage) + "/" + step.Name
	}
	return request
}

// Requested reports whether a workload asks something of a run that has not been done yet.
func Requested(verb Verb, workload metav1.Object, run *v1.HookRun) bool {
	return workload.GetAnnotations()[v1.HooksRequestAnnotation] == Request(verb, run)
}

// Steering is the change to a workload that asks something of a run. Only the operator writes runs.
type Steering struct {
	// Restore names the revision whose template the workload gets, or is "".
	Restore     string
	Annotations map[string]string
	Summary     string
}

// Steer returns the change for a verb, or why that makes no sense now. Unless only is "", the run must be at that step.
func (r *Rollout) Steer(run *v1.HookRun, verb Verb, only string) (Steering, error) {
	s := Steering{Summary: "Retrying.", Annotations: map[string]string{v1.HooksRequestAnnotation: Request(verb, run)}}
	step, current := Step(run), run == r.Current()
	_, revision := r.Workload.OwnerFor(run.Spec.Template)
	declared, subject := r.Workload.Facts().Declared, SubjectOf(run)
	switch {
	case verb == Retry && run.Spec.StepChanged && current && (!Ended(run) || run.Status.Phase == v1.HookSucceeded):
		return Steering{Summary: "The step was changed, so run " + run.Name + " has retried it already."}, nil
	case verb == Abort && (!current || run.Status.Phase == v1.HookSucceeded):
		return Steering{}, errors.New("no rollout is under way or held; to go back, use kubectl rollout undo")
	case verb == Abort && r.canGoBack(run) && (declared || !r.Workload.HasRevision(run.Spec.Previous)):
		s.Summary = "Aborted. The pods of " + subject.Revision(run.Spec.Previous) + " serve. The template stays as it was deployed, so roll it back the same way."
	case verb == Abort && r.canGoBack(run):
		s.Restore, s.Summary = run.Spec.Previous, "Aborted, and restored the template of "+subject.Revision(run.Spec.Previous)+"."
	case verb == Abort:
		s.Summary = "Aborted. There is no earlier revision to restore."
	case verb == Retry && !Ended(run):
		return Steering{}, fmt.Errorf("run %s is still in phase %s; to start over now, abort it and then retry", run.Name, run.Status.Phase)
	case only != "" && step != nil && step.Name != only:
		return Steering{}, fmt.Errorf("run %s is at the %s, not at %s", run.Name, Title(step), only)
	case verb == Skip && run.Status.Root != nil:
		return Steering{}, fmt.Errorf("there is nothing to skip: run %s was reverted because its pods were stuck; retry it, or deploy a fix", run.Name)
	case verb == Skip && step != nil && step.Approval != nil && Ended(run):
		return Steering{}, fmt.Errorf("the %s is an approval, which cannot be skipped; ask for it again with podsteward hooks retry", Title(step))
	case verb == Skip && step != nil && step.Approval != nil:
		return Steering{}, fmt.Errorf("the %s is an approval, which cannot be skipped; use podsteward hooks approve", Title(step))
	case run.Status.Phase == v1.HookSucceeded, run.Status.Phase == v1.HookSuperseded, verb == Skip && (step == nil || step.State == v1.StepPending):
		return Steering{}, fmt.Errorf("there is nothing to %s: run %s is in phase %s", verb, run.Name, run.Status.Phase)
	case !current && !Blocks(run):
		return Steering{}, fmt.Errorf("the %s no longer has the template of run %s; apply that again", subject.Kind.Kind, run.Name)
	case verb == Skip:
		s.Summary = "Skipping the " + Title(step) + "."
	}
	switch {
	case current:
	case declared || revision.GetUID() == r.Workload.GetUID():
		s.Summary = fmt.Sprintf("The %s has another template now. The %s takes effect when you deploy that of revision %s again.", subject.Kind.Kind, verb, run.Status.Revision)
	default:
		s.Restore, s.Summary = revision.GetName(), s.Summary+" Applied the template of revision "+run.Status.Revision+" again."
		// An undo may have taken the opt-in with it.
		s.Annotations[v1.HooksAnnotation] = cmp.Or(revision.GetAnnotations()[v1.HooksAnnotation], r.Workload.GetAnnotations()[v1.HooksAnnotation], run.Status.Hook)
	}
	return s, nil
}
