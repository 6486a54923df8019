package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// advance takes the run as far as it can go now.
func (p *pass) advance(ctx context.Context) error {
	run := p.run
	if run == nil {
		return nil
	}
	if p.Numbered() {
		run.Status.Revision = hook.Revision(p.Target)
	}
	if step := hook.Step(run); step != nil && hook.Requested(hook.Skip, p.Deployment, run) {
		run.Status.Requests, run.Status.Reverted = run.Status.Requests+1, false
		p.stop(step, v1.StepSkipped)
		p.enter(run, step.Stage, "Skipped", "The "+hook.Title(step)+" was skipped")
		p.tell(corev1.EventTypeNormal, "HookSkipped", "Skipped the "+hook.Title(step)+", as asked")
		if err := errors.Join(p.save(ctx, run), p.tidy(ctx)); err != nil {
			return err
		}
	}
	if run.Status.Phase == "" || run.Status.Phase == v1.HookWaiting {
		if err := p.freeze(ctx); err != nil {
			return err
		}
	}
	for further := run.Status.Phase != v1.HookWaiting; further && !hook.Ended(run); {
		var err error
		if further, err = p.next(ctx); err != nil {
			return err
		}
	}
	return p.save(ctx, run)
}

// freeze gives the run its steps, once their RolloutHook exists. Helm creates that after the Deployment.
func (p *pass) freeze(ctx context.Context) error {
	run, name := p.run, hook.NameOf(p.Deployment)
	definition := &v1.RolloutHook{ObjectMeta: metav1.ObjectMeta{Name: name}}
	var err error = apierrors.NewNotFound(v1.GroupVersion.WithResource("rollouthooks").GroupResource(), name)
	if len(validation.IsDNS1123Subdomain(name)) == 0 {
		err = p.Live.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: name}, definition)
	}
	// A rollback must not wait for a hook that has since been deleted.
	if apierrors.IsNotFound(err) && !run.Spec.Rollback {
		p.wait(v1.HookWaiting, "HookMissing", fmt.Sprintf("The rollout is held until RolloutHook %q exists", name))
		return nil
	} else if client.IgnoreNotFound(err) != nil {
		return err
	}
	var earlier *v1.HookRun
	if at := slices.IndexFunc(p.Runs, func(r *v1.HookRun) bool { return r.Name == run.Spec.RetryOf }); at >= 0 {
		earlier = p.Runs[at].DeepCopy()
	}
	hook.Freeze(run, definition, p.Recreates(), earlier)
	run.Status.Phase = v1.HookPre
	return nil
}

// next does one thing, and reports whether there may be more to do at once.
func (p *pass) next(ctx context.Context) (further bool, err error) {
	run := p.run
	step, stage := hook.Step(run), hook.Stage(run)
	if try := hook.LastTry(step); try != nil && try.EndTime == nil {
		return p.follow(ctx, step)
	}
	if p.busy != "" {
		p.wait(run.Status.Phase, "EarlierHook", "The rollout waits for hook pod "+p.busy+" to end")
		return false, nil
	}
	if stage == v1.HookPost {
		if run.Status.Released = true; !p.Complete() || !p.released() {
			p.enter(run, v1.HookRollingOut, string(v1.HookRollingOut), "The rollout is under way")
			return false, nil
		}
	}
	if step == nil {
		message := "The rollout and its hooks are complete"
		if len(run.Status.Steps) == 0 && run.Spec.Rollback {
			message = "The rollback is complete, and ran no hooks"
		}
		p.end(run, v1.HookSucceeded, message)
		return false, nil
	}
	if stage != v1.HookPre {
		if gone, err := p.oldPodsGone(ctx, stage); err != nil || !gone {
			p.enter(run, stage, "OldPods", "The "+hook.Title(step)+" waits for the old pods to end")
			return false, err
		}
	}
	if try := hook.LastTry(step); try != nil && !p.Reached(try.EndTime.Add(pauseAfter(len(step.Tries)))) {
		return false, nil
	}
	step.State = v1.StepRunning
	step.Tries = append(step.Tries, v1.StepTry{PodRun: podrun.Begin(hook.PodName(run, step), p.Clock.Now(), step.Timeout.Duration)})
	message := running(step)
	if p.enter(run, stage, "Running", message); stage != v1.HookPost {
		message += "; the rollout is held until it has passed, whatever other Events say of scaling"
	}
	p.tell(corev1.EventTypeNormal, "HookStarted", message)
	return true, p.save(ctx, run)
}

func running(step *v1.StepRun) string {
	return fmt.Sprintf("Running the %s in pod %s", hook.Title(step), hook.LastTry(step).Pod)
}

// pauseAfter doubles from two seconds to a minute.
func pauseAfter(attempts int) time.Duration { return min(time.Second<<attempts, time.Minute) }

func (p *pass) released() bool {
	return p.Numbered() && p.Target.Labels[v1.ReleasedLabel] == hook.Revision(p.Target)
}

// wait is enter for something that holds the rollout up, and that nothing else would tell of.
func (p *pass) wait(phase v1.HookPhase, reason, message string) {
	if hook.Condition(p.run).Message != text.Message(message) {
		p.tell(corev1.EventTypeNormal, "RolloutHeld", message)
	}
	p.enter(p.run, phase, reason, message)
}

func (p *pass) enter(run *v1.HookRun, phase v1.HookPhase, reason, message string) {
	status := metav1.ConditionUnknown
	if run.Status.Phase = phase; phase == v1.HookSucceeded {
		status = metav1.ConditionTrue
	} else if hook.Ended(run) {
		status = metav1.ConditionFalse
	}
	meta.SetStatusCondition(&run.Status.Conditions, metav1.Condition{
		Type: v1.ConditionSucceeded, Status: status, Reason: reason, Message: text.Message(message),
		ObservedGeneration: run.Generation, LastTransitionTime: metav1.NewTime(p.Now),
	})
}
