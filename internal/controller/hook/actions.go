package hook

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/podrun"
)

// act takes an action, and fills in the answer.
func (p *pass) act(ctx context.Context, run *v1.HookRun, action hook.Action) (err error) {
	switch w := p.Workload; action {
	case hook.ReadHook:
		p.Answer.Hook, err = rollouts.ReadHook(ctx, p.Live, w)
	case hook.ListPods:
		p.Answer.Pods, err = p.Pods(ctx, p.Live)
	case hook.ReadCheck:
		p.check, err = getOrNil[v1.SyntheticCheck](ctx, p.Live, run.Namespace, hook.Step(run).Check)
		p.Answer.Check = p.check
	case hook.RunCheck:
		next := p.check.DeepCopy()
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, v1.RunRequestAnnotation, p.Clock.Now().UTC().Format(time.RFC3339Nano))
		err = rollouts.Change(ctx, p.Client, p.check, next)
	case hook.Diagnose:
		p.diagnose(ctx, run)
	case hook.TakeTurn:
		err = p.takeTurn(ctx, run)
	case hook.RunPod:
		p.Answer.Outcome, err = p.runPod(ctx, run)
	case hook.StopPods:
		err = p.stopPods(ctx)
	case hook.Revert:
		p.reverted = true
		err = rollouts.Change(ctx, p.Client, w.Object(), w.Restore(run.Spec.Previous))
	case hook.Wait, hook.Continue:
	}
	return err
}

func (p *pass) diagnose(ctx context.Context, run *v1.HookRun) {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stuck, next, err := p.Diagnose(ctx, p.Live, p.Logs.Lines, run, p.Clock.Now())
	if err != nil {
		// The rollout goes on without it.
		ctrl.LoggerFrom(ctx).Error(err, "Could not find out how the new pods fare")
		stuck, next = &hook.Stuck{}, p.Clock.Now().Add(patience)
	}
	p.Stuck = stuck
	p.RequeueAt(next)
}

// runPod lets a pod wait for its inputs until its deadline, which is rounded up from its timeout. It notes the pod's UID in the run.
func (p *pass) runPod(ctx context.Context, run *v1.HookRun) (podrun.Outcome, error) {
	step, try := hook.Step(run), hook.LastTry(hook.Step(run))
	pod, unfit := hook.Pod(run, step, p.Workload.TemplateFor(step))
	if unfit == nil && try.PodUID == "" && len(hook.ClaimsOf(pod)) > 0 {
		claims, app, err := p.volumesOf(ctx, pod)
		if err != nil {
			return podrun.Outcome{}, err
		}
		unfit = hook.Place(pod, claims, app)
	}
	attempt := podrun.Run{PodRun: &try.PodRun, Owner: run, Workload: p.Subject().String(), StartWithin: try.Deadline.Sub(try.StartTime.Time)}
	return p.Advance(ctx, attempt, func() (*corev1.Pod, error) { return pod, unfit })
}

// volumesOf returns those of a pod's claims that exist, and the app's pods.
func (p *pass) volumesOf(ctx context.Context, pod *corev1.Pod) (claims []corev1.PersistentVolumeClaim, app []corev1.Pod, err error) {
	for _, name := range hook.ClaimsOf(pod) {
		var claim corev1.PersistentVolumeClaim
		if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.Workload.GetNamespace(), Name: name}, &claim); err == nil {
			claims = append(claims, claim)
		} else if !apierrors.IsNotFound(err) {
			return nil, nil, err
		}
	}
	app, err = p.Pods(ctx, p.Live)
	return claims, app, err
}

// takeTurn leaves in p.Turn whose turn it is. A RolloutHook that has gone holds nobody up.
func (p *pass) takeTurn(ctx context.Context, run *v1.HookRun) error {
	definition, wanted := &v1.RolloutHook{}, hook.TurnFor(run)
	if err := p.Live.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: run.Status.Hook}, definition); err != nil {
		p.Turn = wanted
		return client.IgnoreNotFound(err)
	}
	if turn := definition.Status.Turn; turn != nil && turn.Run != run.Name {
		holder, err := getOrNil[v1.HookRun](ctx, p.Live, run.Namespace, turn.Run)
		pod, podErr := getOrNil[corev1.Pod](ctx, p.Live, run.Namespace, turn.Pod)
		if err := errors.Join(err, podErr); err != nil {
			return err
		}
		if hook.KeepsTurn(holder, pod) {
			p.Turn = *turn
			return nil
		}
	}
	status := p.Publisher.Status(definition)
	definition.Status.Turn, p.Turn = &wanted, wanted
	return status.Write(ctx)
}

func getOrNil[T any, P interface {
	*T
	client.Object
}](ctx context.Context, from client.Reader, namespace, name string) (P, error) {
	object := P(new(T))
	if err := from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
