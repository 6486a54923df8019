// Package check is the controller that runs SyntheticChecks.
//
// All its state is in each check's status. A run is claimed there, with a version-checked write, before its pod is
// created. So a restart neither repeats nor loses a run, and even two leaders could not start two.
package check

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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

// patience is how long a fault may keep a checker from starting. A busy cluster has such faults for a moment.
const patience = 10 * time.Second

// Controller reconciles each check by itself.
type Controller struct {
	*runner.Runner
	Events    *state.Events
	Site      check.Site
	Publisher *publish.Publisher

	leading  func() time.Time
	lastPass atomic.Pointer[time.Time]
	// replaced has the versions that we have lately written over. A pass on one of them could only end in a conflict.
	replaced *cache.Expiring
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	c.leading, c.replaced = sync.OnceValue(c.Clock.Now), cache.NewExpiring()
	return ctrl.NewControllerManagedBy(manager).Named("check").
		WithOptions(runner.ControllerOptions(16)).
		For(&v1.SyntheticCheck{}).Owns(&corev1.Pod{}).
		WatchesRawSource(c.Events.Synced()).
		Complete(c)
}

// A pass is one look at a check.
type pass struct {
	*Controller
	object *v1.SyntheticCheck
	stored *v1.SyntheticCheckStatus
	requeue.Timer
}

// Reconcile takes a check one step further.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	c.leading()
	c.lastPass.Store(new(c.Clock.Now()))
	object := &v1.SyntheticCheck{}
	if err := c.Client.Get(ctx, request.NamespacedName, object); err != nil || object.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if _, behind := c.replaced.Get(versionOf(object)); behind {
		return ctrl.Result{}, nil
	}
	p := &pass{Controller: c, object: object, stored: object.Status.DeepCopy(), Timer: requeue.Timer{Now: c.Clock.Now()}}
	for _, step := range []func(context.Context) error{p.follow, p.tidyAndStart} {
		if err := step(ctx); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			// The cache is behind, and will wake us when it catches up.
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	result := requeue.Result(p.Next, c.Clock.Now())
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
		p.plan()
		return nil
	}
	return p.take(ctx, p.Advance)
}

// take takes the active run further, and stores its verdict if it has one. Only then may its pod be removed.
func (p *pass) take(ctx context.Context, step func(context.Context, podrun.Run, func() (*corev1.Pod, error)) (podrun.Outcome, error)) error {
	c := p.object
	run := podrun.Run{PodRun: &c.Status.Active.PodRun, Owner: c, Workload: check.Kind.Kind + "/" + c.Name, Patience: patience}
	outcome, err := step(ctx, run, func() (*corev1.Pod, error) { return check.Pod(c, p.Site, string(uuid.NewUUID())) })
	if err != nil {
		return err
	}
	if record := check.Conclude(c, outcome); record == nil {
		p.RequeueAt(outcome.Wake)
	} else {
		if record.Result == v1.RunFailed && outcome.State != podrun.Failed && outcome.Pod != nil {
			outcome.Log = p.Tail(ctx, outcome.Pod)
			record = check.Conclude(c, outcome)
		}
		check.Record(c, record, p.Now)
	}
	p.plan()
	return p.save(ctx)
}

// plan notes when the next run is due. That is worked out only after a run or an edit, so it survives restarts.
func (p *pass) plan() {
	c, status := p.object, &p.object.Status
	if status.ObservedGeneration != c.Generation || (status.Active == nil && p.stored.Active != nil) {
		next, invalid := check.NextRun(c, p.Now)
		status.NextRunTime, status.ObservedGeneration = next, c.Generation
		check.SetHealthy(c, invalid, p.Now)
	}
	p.setStale()
}

// tidyAndStart removes the pods of earlier runs, and starts the next once none of them is running.
func (p *pass) tidyAndStart(ctx context.Context) error {
	c, status := p.object, &p.object.Status
	start := check.StartTime(c, p.leading(), p.Now)
	busy, err := p.tidy(ctx)
	if err != nil || busy || status.Active != nil || start.IsZero() || !p.Reached(start) {
		return errors.Join(err, p.save(ctx))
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
	if equality.Semantic.DeepEqual(p.stored, &p.object.Status) {
		return nil
	}
	version := versionOf(p.object)
	if err := p.Client.Status().Update(ctx, p.object); err != nil {
		return err
	}
	// A write that changes nothing keeps the version.
	if version != versionOf(p.object) {
		p.replaced.Set(version, nil, time.Minute)
	}
	p.announce(ctx)
	p.stored = p.object.Status.DeepCopy()
	return nil
}

func versionOf(c *v1.SyntheticCheck) string { return string(c.UID) + "/" + c.ResourceVersion }
