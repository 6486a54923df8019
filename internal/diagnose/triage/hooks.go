package triage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// heldRollouts returns the workloads that a hook has stopped. The diagnosis was made when it failed or was refused.
func (e *Evidence) heldRollouts() []*Trouble {
	var troubles []*Trouble
	for _, run := range hook.Newest(e.HookRuns) {
		if !hook.Troubled(run) {
			continue
		}
		condition := hook.Condition(run)
		t := &Trouble{OfHook: true, Ancestors: e.AncestorsOf(&run.ObjectMeta)}
		if subject := hook.SubjectOf(run); !t.Below(subject.Kind.Kind, subject.Name) {
			ref := owner.Ref(subject.Kind, &metav1.ObjectMeta{Name: subject.Name})
			t.Ancestors = append(t.Ancestors, owner.Ancestor{OwnerReference: ref, Controls: true})
		}
		t.Labels = t.Ancestors[0].Labels
		f := diagnose.Finding{
			Namespace: e.Namespace, Owner: t.ownerName(), Cause: diagnose.RolloutHeld, Reason: string(run.Status.Phase),
			Message: text.Message(condition.Message), Advice: text.Message(hook.Remedy(run)), Since: condition.LastTransitionTime,
		}
		if try := hook.LastTry(hook.Step(run)); try != nil && run.Status.Phase == v1.HookFailed && try.Pod != "" && run.Status.Root == nil {
			f.Pod, f.Cause, f.Log = try.Pod, cmp.Or(diagnose.Cause(try.Reason), diagnose.Unknown), try.Log
		} else if run.Status.Root != nil {
			f.Evidence = run.Status.Root.Evidence
		} else if try := hook.Refused(run); try != nil {
			f.Cause, f.Since = diagnose.PodCreationRefused, try.StartTime
		}
		troubles = append(troubles, t.by(func([]diagnose.Rule, []string) *diagnose.Finding { return new(f) }))
	}
	return troubles
}

// OfRollout returns the faults of a rollout's new pods that have lasted for so long, the troubles of its old pods, and
// when the next fault will have lasted, or zero. A pod that is only slow has no fault.
func (e *Evidence) OfRollout(r *hook.Rollout, lasting time.Duration) (due, old []*Trouble, next time.Time) {
	subject, timer := r.Subject(), requeue.Timer{Now: e.Now}
	for _, t := range e.Troubles() {
		switch {
		case t.OfHook || t.Replaced || t.Labels[v1.RunLabel] != "" || !t.Below(subject.Kind.Kind, subject.Name):
		case t.Subject != nil && r.Workload.IsOld(&corev1.Pod{ObjectMeta: t.Subject.ObjectMeta}),
			t.Ancestors[0].Kind == workload.ReplicaSet.Kind && t.Ancestors[0].Name != r.Workload.Facts().Name:
			old = append(old, t)
		case t.Slow || (t.Subject != nil && t.Subject.DeletionTimestamp != nil):
		case t.Due(lasting).After(e.Now):
			timer.RequeueAt(t.Due(lasting))
		default:
			due = append(due, t)
		}
	}
	return due, old, timer.Next
}

// withoutHolds leaves out the refusals by which hooks keep a StatefulSet's first pods from starting.
func withoutHolds(events []*event.Event) []*event.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e *event.Event) bool { return strings.Contains(e.Message, admission.HeldMark) })
}
