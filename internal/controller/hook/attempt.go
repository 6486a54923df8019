package hook

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/hook"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// follow takes an attempt further. A pod may wait for its inputs until its deadline, which is rounded up from its timeout.
func (p *pass) follow(ctx context.Context, step *v1.StepRun) (ended bool, err error) {
	run, try := p.run, hook.LastTry(step)
	attempt := podrun.Run{PodRun: &try.PodRun, Owner: run, Workload: "Deployment/" + p.Deployment.Name, Patience: try.Deadline.Sub(try.StartTime.Time)}
	o, err := p.Advance(ctx, attempt, func() (*corev1.Pod, error) { return hook.Pod(run, step, &p.Deployment.Spec.Template) })
	if err != nil {
		return false, err
	}
	try.Reason, try.Message, try.Advice, try.Log = o.Reason, o.Message, o.Advice, o.Log
	if o.State == podrun.Running {
		p.noteRefusal(step)
		p.RequeueAt(o.Next)
		return false, nil
	}
	try.EndTime = new(metav1.NewTime(o.Ended))
	for i := range len(step.Tries) - 1 {
		step.Tries[i].Log = nil
	}
	if o.Reason == v1.ReasonTimedOut {
		try.Advice = "find out from its log what took so long, or raise the step's timeout in RolloutHook " + run.Status.Hook
	}
	failure := fmt.Sprintf("The %s failed: %s: %s", hook.Title(step), o.Reason, o.Message)
	if len(o.Log) > 0 {
		failure = text.Bound(failure, text.MaxMessage/2) + "; its log ends: " + o.Log[len(o.Log)-1]
	}
	switch {
	case o.State == podrun.Succeeded:
		step.State = v1.StepSucceeded
		p.tellOfAttempt(step, "succeeded", corev1.EventTypeNormal, "HookSucceeded", "The "+hook.Title(step)+" has passed")
	case len(step.Tries) < int(step.Attempts):
		p.enter(run, step.Stage, "Retrying", failure)
		p.tellOfAttempt(step, "retried", corev1.EventTypeWarning, "HookAttemptFailed", failure)
	case step.OnFailure == v1.FailureIgnore:
		step.State = v1.StepIgnored
		p.tellOfAttempt(step, "ignored", corev1.EventTypeWarning, "HookFailureIgnored", failure)
	default:
		step.State = v1.StepFailed
		p.enter(run, v1.HookFailed, o.Reason, failure)
		p.tellOfAttempt(step, "failed", corev1.EventTypeWarning, "HookFailed", failure)
	}
	if err := p.save(ctx, run); err != nil || o.Pod == nil || kubepod.Finished(o.Pod) {
		return true, err
	}
	return true, p.tidy(ctx)
}

// noteRefusal says when an attempt's pod is refused, since there is then no pod to diagnose, and when it no longer is.
func (p *pass) noteRefusal(step *v1.StepRun) {
	const reason = string(diagnose.PodCreationRefused)
	run := p.run
	known := hook.Condition(run).Reason == reason
	if try := hook.Refused(run); try != nil {
		message := fmt.Sprintf("The pod of the %s is refused: %s", hook.Title(step), try.Message)
		if p.enter(run, run.Status.Phase, reason, message); !known {
			p.tell(corev1.EventTypeWarning, "HookPodRefused", message)
		}
	} else if known {
		p.enter(run, run.Status.Phase, "Running", running(step))
	}
}
