// Package hook is the controller that runs rollout hooks, and releases rollouts.
//
// It reconciles Deployments. Only those that have opted in cost anything, and for those it reads all from the API
// server: a migration must not be started on the word of a cache. Each attempt is stored in its HookRun before its pod
// is created, and each verdict before a label on a ReplicaSet lets the rollout go on.
package hook

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	*hook.Rollout
	requeue.Timer
	// run is the one for the Deployment's template, or nil if that needs none.
	run *v1.HookRun
	// free means that the template may be rolled out without a run.
	free bool
	// busy names a hook pod that has to end before anything else may start.
	busy string
	// stored has each run's status as the API server has it.
	stored map[string]*v1.HookRunStatus
	// news are the Events to write once the next status is stored.
	news []item
}

// Reconcile takes a Deployment's rollout one step further.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if c.IsExempt(request.Namespace) {
		return ctrl.Result{}, nil
	}
	rollout, err := rollouts.Read(ctx, c.Live, request.NamespacedName)
	if err != nil || rollout.Deployment.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	p := &pass{Controller: c, Rollout: rollout, Timer: requeue.Timer{Now: c.Clock.Now()}, stored: map[string]*v1.HookRunStatus{}}
	for _, run := range p.Runs {
		p.stored[run.Name] = run.Status.DeepCopy()
	}
	for _, step := range []func(context.Context) error{p.choose, p.retire, p.tidy, p.advance, p.revert, p.release, p.keepHistory} {
		if err := step(ctx); apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
			return ctrl.Result{RequeueAfter: 20 * time.Millisecond}, nil
		} else if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	return requeue.Result(p.Next, c.Clock.Now()), nil
}

func (p *pass) save(ctx context.Context, run *v1.HookRun) error {
	if equality.Semantic.DeepEqual(p.stored[run.Name], &run.Status) {
		return nil
	}
	// The answer would replace the steps that others point into.
	written := run.DeepCopy()
	if err := p.Client.Status().Update(ctx, written); err != nil {
		return err
	}
	run.ResourceVersion, p.stored[run.Name] = written.ResourceVersion, run.Status.DeepCopy()
	p.announce(ctx)
	return nil
}
