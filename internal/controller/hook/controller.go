// Package hook is the controller that runs rollout hooks, and releases rollouts. The decisions are in internal/hook.
//
// It reconciles Deployments and StatefulSets. Only those that have opted in cost anything, and for those it reads all from the API
// server: a migration must not be started on the word of a cache. Each attempt is stored in its HookRun before its pod
// is created, and each verdict before a label or an annotation lets the rollout go on.
package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller has what the reconcilers share.
type Controller struct {
	*runner.Runner
	Events    *state.Events
	Publisher *publish.Publisher
	IsExempt  func(namespace string) bool
}

// A reconciler is for one kind of workload.
type reconciler struct {
	*Controller
	kind schema.GroupVersionKind
}

// A pass is one look at a workload.
type pass struct {
	*Controller
	*rollouts.Rollout
	requeue.Timer
	// statuses has a writer for each run. endRuns takes them, before any status is changed.
	statuses map[*v1.HookRun]*publish.Status
	reverted bool
	// check is the step's, once it has been read.
	check *v1.SyntheticCheck
	// pods has the hook pods, once stopPods has listed them.
	pods []corev1.Pod
}

// Reconcile takes a workload's rollout as far as it can go now.
func (c reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if c.IsExempt(request.Namespace) {
		return ctrl.Result{}, nil
	}
	rollout, err := rollouts.Read(ctx, c.Live, c.kind, request.NamespacedName)
	if err != nil || rollout.Workload.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	rollout.Random = rand.Text()
	p := &pass{Controller: c.Controller, Rollout: rollout, Timer: requeue.Timer{Now: c.Clock.Now()}, statuses: map[*v1.HookRun]*publish.Status{}}
	for _, step := range []func(context.Context) error{p.chooseRun, p.endRuns, p.stopPods, p.advanceChosenRun, p.release, p.prune, p.clearApproval} {
		if err := step(ctx); publish.IsStale(err) || apierrors.IsAlreadyExists(err) {
			// What has changed is watched. The rate limiter's growing pause is for when it is not.
			return ctrl.Result{Requeue: true}, nil
		} else if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	if p.Choice.Run != nil && p.Choose().Create {
		p.RequeueAt(c.Clock.Now().Add(time.Millisecond))
	}
	return ctrl.Result{RequeueAfter: requeue.After(p.Next, c.Clock.Now())}, nil
}

// chooseRun finds or creates the run for the workload's template, if that needs one.
func (p *pass) chooseRun(ctx context.Context) error {
	p.Choice = p.Choose()
	if p.Choice.Run == nil && !p.Choice.Create {
		return nil
	}
	if err := p.createTarget(ctx); err != nil {
		return err
	}
	if p.Choice.Move {
		p.Choice.Run.Spec.Template = p.Workload.Facts().Template
		return p.Client.Update(ctx, p.Choice.Run)
	}
	if !p.Choice.Create {
		return nil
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
	if err := p.Live.List(ctx, &pods, client.InNamespace(p.Workload.GetNamespace()), rollouts.Labelled(p.Subject())); err != nil {
		return err
	}
	stop, earlier, next := p.PodsToStop(pods.Items, p.Now)
	p.EarlierPod, p.pods = earlier, pods.Items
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
			if err := p.statuses[run].Write(ctx, publish.HookEvents(publish.About(p.Subject().Kind, p.Workload), run, d.Events)...); err != nil {
				return err
			}
		}
		if err := p.act(ctx, run, d.Action); err != nil || d.Action == hook.Wait {
			return err
		}
	}
}

// clearApproval takes an approval off the workload, once it is recorded or if it is for no attempt.
func (p *pass) clearApproval(ctx context.Context) error {
	if !p.HasSpentApproval() || p.reverted {
		return nil
	}
	next := p.Workload.Restore("")
	delete(next.GetLabels(), v1.ApprovalLabel)
	delete(next.GetAnnotations(), v1.ApproverAnnotation)
	return rollouts.Change(ctx, p.Client, p.Workload.Object(), next)
}

func (p *pass) prune(ctx context.Context) error {
	update, prune := p.History()
	for _, run := range update {
		if err := p.Client.Update(ctx, run); err != nil {
			return err
		}
	}
	for _, run := range prune {
		if err := p.Client.Delete(ctx, run, client.Preconditions{UID: &run.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
			return err
		}
	}
	for _, pod := range p.SpentPods(p.pods) {
		if err := p.Remove(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}
