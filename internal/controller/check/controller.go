// Package check is the controller that runs SyntheticChecks.
//
// All its state is in each check's status. A run is claimed there, with a version-checked write, before its pod is
// created. So a restart neither repeats nor loses a run, and even two leaders could not start two.
//
// Two more controllers keep the resident runners (runners.go) and find the roots of failures (roots.go).
package check

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/uuid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/podrun"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles each check by itself.
type Controller struct {
	*runner.Runner
	Events    *state.Events
	Site      check.Site
	Publisher *publish.Publisher
	// Roots is nil if diagnosis is off.
	Roots *state.Roots

	leading  func() time.Time
	lastPass atomic.Pointer[time.Time]
	// replaced has the versions that we have lately written over. A pass on one of them could only end in a conflict.
	replaced *cache.Expiring
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	c.leading, c.replaced = sync.OnceValue(c.Clock.Now), cache.NewExpiring()
	err := errors.Join(runners{c, cache.NewExpiring()}.register(manager), (&explainer{Controller: c}).register(manager))
	return errors.Join(err, ctrl.NewControllerManagedBy(manager).Named("check").
		WithOptions(runner.ControllerOptions(16)).
		For(&v1.SyntheticCheck{}).Owns(&corev1.Pod{}).
		WatchesRawSource(c.Events.Synced()).
		Complete(c))
}

// A pass is one reconcile of a check.
type pass struct {
	*Controller
	requeue.Timer
	object *v1.SyntheticCheck
	status *publish.Status
}

// Reconcile takes a check one step further.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	c.leading()
	c.lastPass.Store(new(c.Clock.Now()))
	object := &v1.SyntheticCheck{}
	if err := c.Client.Get(ctx, request.NamespacedName, object); err != nil || object.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if _, stale := c.replaced.Get(versionOf(object)); stale {
		return ctrl.Result{}, nil
	}
	p := &pass{Controller: c, object: object, status: c.Publisher.Status(object), Timer: requeue.Timer{Now: c.Clock.Now()}}
	for _, step := range []func(context.Context) error{p.follow, p.cleanUpAndStart} {
		if err := step(ctx); publish.IsStale(err) {
			// The cache is stale, and its update causes another reconcile.
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	result := ctrl.Result{RequeueAfter: requeue.After(p.Next, c.Clock.Now())}
	// When many checks are busy at once, to start a run on time matters more than to record one that has ended.
	// Left unset, the priority would stay what it was.
	result.Priority = new(0)
	if object.Status.Active == nil {
		result.Priority = new(1)
	}
	return result, nil
}

func (p *pass) follow(ctx context.Context) error {
	if p.object.Status.Active == nil {
		p.RequeueAt(check.Plan(p.object, false, p.Now))
		return nil
	}
	return p.take(ctx, p.Advance)
}

// take takes the active run further, and stores its verdict if it has one. Only then may its pod be removed.
func (p *pass) take(ctx context.Context, step func(context.Context, podrun.Run, func() (*corev1.Pod, error)) (podrun.Outcome, error)) error {
	c := p.object
	podOf := func(c *v1.SyntheticCheck) func() (*corev1.Pod, error) {
		return func() (*corev1.Pod, error) { return check.Pod(c, p.Site, string(uuid.NewUUID())) }
	}
	outcome, err := step(ctx, check.Run(c), podOf(c))
	if limited := check.WithCPULimit(c, outcome.Message); limited != nil && outcome.Pod == nil {
		outcome, err = p.Start(ctx, check.Run(c), podOf(limited))
	}
	if err != nil {
		return err
	}
	if record := check.Conclude(c, outcome); record == nil {
		p.RequeueAt(outcome.Next)
	} else {
		if record.Result == v1.RunFailed && outcome.State != podrun.Failed && outcome.Pod != nil {
			outcome.Log = p.Tail(ctx, outcome.Pod)
			record = check.Conclude(c, outcome)
		}
		if record.Unmeasured && record.Reason != v1.ReasonCheckFailed {
			if r := p.presetAtFault(ctx, outcome.Pod); r != nil {
				record.Reason, record.Errors, record.Advice = string(r.Cause), []string{r.Message}, r.Fix
			}
		}
		check.Record(c, record, p.Now)
	}
	p.RequeueAt(check.Plan(c, c.Status.Active == nil, p.Now))
	return p.save(ctx)
}

// cleanUpAndStart removes the pods of earlier runs, and starts the next once none of them is running.
func (p *pass) cleanUpAndStart(ctx context.Context) error {
	c, status := p.object, &p.object.Status
	pods, err := p.PodsOf(ctx, c)
	if err != nil {
		return err
	}
	cleanup, start := check.CleanUp(c, pods, p.Now), check.StartTime(c, p.leading(), p.Now)
	p.RequeueAt(cleanup.Next)
	p.RequeueAt(start)
	for _, run := range cleanup.Lingered {
		run.Lingered = true
	}
	for _, pod := range cleanup.Remove {
		if err := p.save(ctx); err != nil {
			return err
		}
		if err := p.Remove(ctx, pod); err != nil {
			return err
		}
	}
	if cleanup.Running || status.Active != nil || start.IsZero() || start.After(p.Now) {
		return p.save(ctx)
	}
	status.RunCount++
	status.LastRequest = c.Annotations[v1.RunRequestAnnotation]
	status.Active = &v1.ActiveRun{Number: status.RunCount, PodRun: podrun.Begin(check.PodName(c, status.RunCount), p.Now, check.Timeout(&c.Spec))}
	if err := p.save(ctx); err != nil {
		return err
	}
	return p.take(ctx, p.Start)
}

func (p *pass) save(ctx context.Context) error {
	version := versionOf(p.object)
	if err := p.status.Check(ctx); err != nil {
		return err
	}
	if version != versionOf(p.object) {
		p.replaced.Set(version, nil, time.Minute)
	}
	return nil
}

func versionOf(c *v1.SyntheticCheck) string { return string(c.UID) + "/" + c.ResourceVersion }
