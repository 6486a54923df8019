package hook

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/condition"
)

// A User is a workload that names a RolloutHook.
type User struct {
	metav1.Object
	// Run is the one that tells most of it, or nil.
	Run *v1.HookRun
	// Stale means that the workload has gone on to another template, and the run does not say so yet.
	Stale bool
}

// StatusOf returns that of a RolloutHook, in the form that kstatus reads: under way, failed, or current.
func StatusOf(hook *v1.RolloutHook, users []User, now time.Time) v1.RolloutHookStatus {
	status := *hook.Status.DeepCopy()
	status.ObservedGeneration = hook.Generation
	var busy, failed []User
	for _, u := range users {
		switch run := u.Run; {
		case run == nil || u.Stale:
		case !Ended(run), Requested(Retry, u, run), Requested(Skip, u, run), !run.Status.Overtaken && StepChanged(run, hook, u):
			busy = append(busy, u)
		case Troubled(run):
			failed = append(failed, u)
		}
	}
	ready, other := metav1.Condition{Type: v1.ConditionReady, Status: metav1.ConditionTrue, Reason: "Idle", Message: "No rollout waits for its steps"}, ""
	switch {
	case len(failed) > 0:
		ready.Status, ready.Reason, ready.Message, other = metav1.ConditionFalse, string(failed[0].Run.Status.Phase), describe(failed), v1.ConditionStalled
	case len(busy) > 0:
		ready.Status, ready.Reason, ready.Message, other = metav1.ConditionUnknown, "Running", describe(busy), v1.ConditionReconciling
	}
	condition.Set(&status.Conditions, hook.Generation, now, ready)
	for _, kind := range []string{v1.ConditionReconciling, v1.ConditionStalled} {
		if kind == other {
			condition.Set(&status.Conditions, hook.Generation, now, metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: ready.Reason, Message: ready.Message})
		} else {
			meta.RemoveStatusCondition(&status.Conditions, kind)
		}
	}
	return status
}

func describe(users []User) string {
	subject := SubjectOf(users[0].Run).Kind.Kind + " " + users[0].GetName()
	if len(users) > 1 {
		subject += fmt.Sprintf(" (and %d more)", len(users)-1)
	}
	return subject + ": " + cmp.Or(Condition(users[0].Run).Message, "Its hooks are about to start")
}
