// Package hook is the controller that runs rollout hooks, and releases rollouts. The decisions are in internal/hook.
//
// It reconciles Deployments. Only those that have opted in cost anything, and for those it reads all from the API
// server: a migration must not be started on the word of a cache. Each attempt is stored in its HookRun before its pod
// is created, and each verdict before a label on a ReplicaSet lets the rollout go on.
package hook

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/podrun"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles Deployments.
type Controller struct {
	*runner.Runner
	Events    *state.Events
	Publisher *publish.Publisher
	IsExempt  func(namespace string) bool
}

// A pass is one look at a Deployment.
type pass struct {
	*Controller
	*rollouts.Rollout
	requeue.Timer
	// statuses has a writer for each run. endRuns takes them, before any status is changed.
	statuses map[*v1.HookRun]*publish.Status
	reverted bool
}

// Reconcile takes a Deployment's rollout as far as it can go now.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if c.IsExempt(request.Namespace) {
		return ctrl.Result{}, nil
	}
	rollout, err := rollouts.Read(ctx, c.Live, request.NamespacedName)
	if err != nil || rollout.Deployment.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	p := &pass{Controller: c, Rollout: rollout, Timer: requeue.Timer{Now: c.Clock.Now()}, statuses: map[*v1.HookRun]*publish.Status{}}
	for _, step := range []func(context.Context) error{p.chooseRun, p.endRuns, p.stopPods, p.advanceChosenRun, p.release, p.pruneRuns} {
		if err := step(ctx); publish.IsStale(err) || apierrors.IsAlreadyExists(err) {
			return ctrl.Result{RequeueAfter: 20 * time.Millisecond}, nil
		} else if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	return requeue.Result(p.Next, c.Clock.Now()), nil
}

// chooseRun finds or creates the run for the Deployment's template, if that needs one.
func (p *pass) chooseRun(ctx context.Context) error {
	p.Choice = p.Choose()
	if !p.Choice.Create {
		return nil
	}
	if set := p.Deployment.MissingTarget(); set != nil {
		if err := p.Client.Create(ctx, set); err != nil {
			return fmt.Errorf("creating ReplicaSet %s: %v", set.Name, err) //nolint:errorlint // Not even a name that is taken is to be tried again at once.
		}
		p.Deployment.Add(set)
	}
	p.Choice = hook.Choice{Run: p.NewRun(p.Choice.Run)}
	p.Runs = slices.Insert(p.Runs, 0, p.Choice.Run)
	return p.Client.Create(ctx, p.Choice.Run)
}

// endRuns comes first, so that the pods of those that are overtaken or aborted are stopped before any other starts.
func (p *pass) endRuns(ctx context.Context) error {
	for _, run := range p.Runs {
		p.statuses[run] = p.Publisher.Status(run)
		if run != p.Choice.Run || hook.Requested(hook.Abort, p.Workload, run) {
			if err := p.advance(ctx, run); err != nil {
				return err
			}
		}
	}
	return nil
}

// stopPods goes by their label, because the run that owned one may have been pruned.
func (p *pass) stopPods(ctx context.Context) error {
	if len(p.Runs) == 0 {
		return nil
	}
	var pods corev1.PodList
	if err := p.Live.List(ctx, &pods, client.InNamespace(p.Deployment.Namespace), rollouts.Labelled(p.Deployment.Name)); err != nil {
		return err
	}
	stop, earlier, next := p.PodsToStop(pods.Items, p.Now)
	p.EarlierPod = earlier
	p.RequeueAt(next)
	for _, left := range stop {
		if left.Try.Log == nil {
			left.Try.Log = p.Tail(ctx, left.Pod)
		}
		if err := errors.Join(p.statuses[left.Run].Write(ctx), p.Remove(ctx, left.Pod)); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) advanceChosenRun(ctx context.Context) error {
	if p.Choice.Run == nil {
		return nil
	}
	return p.advance(ctx, p.Choice.Run)
}

// advance makes transitions until the run has to wait.
func (p *pass) advance(ctx context.Context, run *v1.HookRun) error {
	for {
		d := hook.Next(run, p.Rollout.Rollout, p.Clock.Now())
		run.Status, p.Answer = d.Status, hook.Answer{To: d.Action}
		p.RequeueAt(d.RequeueAt)
		if d.MustStore() {
			if err := p.statuses[run].Write(ctx, publish.HookEvents(publish.About(workload.Deployment, p.Workload), run, d.Events)...); err != nil {
				return err
			}
		}
		if err := p.act(ctx, run, d.Action); err != nil || d.Action == hook.Wait {
			return err
		}
	}
}

// act takes an action, and fills in the answer.
func (p *pass) act(ctx context.Context, run *v1.HookRun, action hook.Action) (err error) {
	switch d := p.Deployment; action {
	case hook.ReadHook:
		// A name that no object can have is one that is missing, and no reason to fail.
		if name, definition := hook.NameOf(d), new(v1.RolloutHook); len(validation.IsDNS1123Subdomain(name)) == 0 {
			if err := p.Live.Get(ctx, client.ObjectKey{Namespace: d.Namespace, Name: name}, definition); err != nil {
				return client.IgnoreNotFound(err)
			}
			p.Answer.Hook = definition
		}
	case hook.ListPods:
		var pods corev1.PodList
		err = rollouts.ListSelected(ctx, p.Live, d.Deployment, &pods)
		p.Answer.Pods = pods.Items
	case hook.RunPod:
		// A pod may wait for its inputs until its deadline, which is rounded up from its timeout. Advance notes its UID in the run.
		step, try := hook.Step(run), hook.LastTry(hook.Step(run))
		attempt := podrun.Run{PodRun: &try.PodRun, Owner: run, Workload: "Deployment/" + d.Name, StartWithin: try.Deadline.Sub(try.StartTime.Time)}
		p.Answer.Outcome, err = p.Advance(ctx, attempt, func() (*corev1.Pod, error) { return hook.Pod(run, step, &d.Spec.Template) })
	case hook.StopPods:
		err = p.stopPods(ctx)
	case hook.Revert:
		p.reverted = true
		err = p.Client.Patch(ctx, d.Restore(run.Spec.Previous), client.MergeFromWithOptions(d.Deployment, client.MergeFromWithOptimisticLock{}))
	case hook.Wait, hook.Continue:
	}
	return err
}

// release labels the ReplicaSets. After a revert, that is for the pass which the change of template causes.
func (p *pass) release(ctx context.Context) error {
	for _, set := range p.Deployment.Sets {
		if next := p.Deployment.Release(set, p.Permit()); !p.reverted && !reflect.DeepEqual(set, next) {
			if err := p.Client.Patch(ctx, next, client.MergeFromWithOptions(set, client.MergeFromWithOptimisticLock{})); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) pruneRuns(ctx context.Context) error {
	handOver, prune := p.History()
	for _, run := range handOver {
		if err := p.Client.Update(ctx, run); err != nil {
			return err
		}
	}
	for _, run := range prune {
		if err := p.Client.Delete(ctx, run, client.Preconditions{UID: &run.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
			return err
		}
	}
	return nil
}
