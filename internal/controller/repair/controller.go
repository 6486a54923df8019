// Package repair is the controller that replaces out-of-date pods. Its decisions are in internal/preset/repair.
//
// It deletes production pods, so it trusts its caches only to find work. Before each action it fetches the pod, judges
// it again, checks that its owner would recreate it, and proves with a dry run that the replacement would be injected.
// It then writes the action to a ledger in the API, and only then acts: the limits hold across a change of leader.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/podsteward/podsteward/internal/cluster/contents"
	"github.com/podsteward/podsteward/internal/cluster/ledger"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset/repair"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Options are the cluster-wide settings of repair.
type Options struct {
	repair.Limits
	// DryRun reports in Events what would be done, and does nothing.
	DryRun bool
}

// Controller goes over all workloads with out-of-date pods. The limits are shared, so it does one thing at a time.
type Controller struct {
	Options
	Client    client.Client
	Live      client.Reader
	Clock     clock.Clock
	Presets   *state.Presets
	Coverage  *state.Coverage
	Pods      *state.Pods
	Ledger    *ledger.Store
	Publisher *publish.Publisher
	// Restarts has those for reloads, and Contents reads what proves them.
	Restarts *state.Restarts
	Contents *contents.Reader

	// A refusal may have taken requests to find, so the workload is not tried again at once.
	backoff *flowcontrol.Backoff
	tracked map[types.UID]tracked
}

// tracked is what this leader remembers of a workload while it has out-of-date pods. To lose it costs a repeated Event.
type tracked struct{ since, retryAt time.Time }

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	c.backoff = flowcontrol.NewBackOff(time.Second, time.Minute)
	c.backoff.Clock = c.Clock
	soon := func(queue state.Queue) { queue.AddAfter(ctrl.Request{NamespacedName: c.Ledger.Key}, state.Debounce) }
	return ctrl.NewControllerManagedBy(manager).Named("repair").
		Watches(&corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}).
		WatchesRawSource(c.Coverage.Counted(func(queue state.Queue, _ types.NamespacedName) { soon(queue) })).
		WatchesRawSource(c.Restarts.Source(soon)).
		Complete(c)
}

// A pass is one reconcile.
type pass struct {
	*Controller
	requeue.Timer
	ledger *ledger.Stored
	// pods has the active ones of the namespaces that were looked at, by workload.
	pods      map[string]map[types.UID][]*kubepod.Pod
	ancestors map[[2]string]owner.Ancestors
}

// Reconcile reviews the recorded actions, and takes the next step for each workload.
func (c *Controller) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	// With part of the picture, a halt would be lifted and a rollout forgotten. The next count brings us back.
	outOfDate, complete := c.Coverage.OutOfDate()
	if !complete {
		return ctrl.Result{}, nil
	}
	stored, err := c.Ledger.Read(ctx)
	if err != nil {
		return ctrl.Result{}, fmt.Errorf("nothing is repaired without the ledger: %w", err)
	}
	stored.Casualties = c.Restarts.Casualties()
	p := &pass{
		Controller: c, Timer: requeue.Timer{Now: c.Clock.Now()}, ledger: stored,
		pods: map[string]map[types.UID][]*kubepod.Pod{}, ancestors: map[[2]string]owner.Ancestors{},
	}
	if err := p.run(ctx, p.group(ctx, outOfDate)); apierrors.IsConflict(err) {
		// The cached ledger lags, and its next change brings us back.
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: requeue.After(p.Next, c.Clock.Now())}, nil
}

// run fails only if the ledger cannot be written. No action is taken that could not be recorded first.
func (p *pass) run(ctx context.Context, byUID map[types.UID]*repair.Workload) error {
	// Those that have waited longest come first, so that none is starved by the cluster's limit.
	inOrder := slices.SortedFunc(maps.Values(byUID), func(a, b *repair.Workload) int {
		return cmp.Or(p.ledger.Workloads[a.Ref.UID].Acted.Compare(p.ledger.Workloads[b.Ref.UID].Acted),
			cmp.Compare(a.Ref.Namespace, b.Ref.Namespace), cmp.Compare(a.Ref.Name, b.Ref.Name))
	})
	if err := p.review(ctx, byUID); err != nil {
		return err
	}
	p.track(byUID)
	for _, w := range inOrder {
		if err := p.repair(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

// review looks at what came of each recorded action, and drops the records that have served their purpose.
func (p *pass) review(ctx context.Context, byUID map[types.UID]*repair.Workload) error {
	var halted []repair.Record
	for uid, before := range p.ledger.Workloads {
		// A copy, so that Plan does not go by this reading of the progress.
		w := ptr.Deref(byUID[uid], repair.Workload{Ref: before.Workload, Pods: p.podsOf(ctx, before.Workload)})
		if before.RollingOut() {
			w.Progress = repair.ProgressOf(workloads.Get(ctx, p.Live, before.Workload))
			if err := w.Progress.Err; err != nil && !errors.Is(err, owner.ErrGone) {
				ctrl.LoggerFrom(ctx).Error(err, "Could not follow a rollout", "workload", before.Workload)
			}
		}
		record, keep, next := p.Review(before, &w, p.Presets.Near(w.Ref.Namespace), p.Clock.Now())
		p.RequeueAt(next)
		p.ledger.Workloads[uid] = record
		if !keep {
			delete(p.ledger.Workloads, uid)
		}
		if len(record.Halts) > 0 && len(before.Halts) == 0 {
			halted = append(halted, record)
		}
	}
	if err := p.ledger.Save(ctx); err != nil {
		return err
	}
	for _, record := range halted {
		p.reportHalts(ctx, record)
	}
	return nil
}

// track forgets the workloads that have no out-of-date pods any more.
func (p *pass) track(byUID map[types.UID]*repair.Workload) {
	kept := make(map[types.UID]tracked, len(byUID))
	for uid := range byUID {
		kept[uid] = cmp.Or(p.tracked[uid], tracked{since: p.Now})
	}
	for uid := range p.tracked {
		if byUID[uid] == nil {
			p.backoff.DeleteEntry(string(uid))
		}
	}
	p.tracked = kept
}

// repair takes the next step for one workload, or reports why it does not.
func (p *pass) repair(ctx context.Context, w *repair.Workload) error {
	uid, now := w.Ref.UID, p.Clock.Now()
	for _, obstacle := range p.Obstacles(w, p.ledger.Ledger, now) {
		p.report(ctx, w, obstacle)
	}
	if retryAt := p.tracked[uid].retryAt; retryAt.After(now) {
		p.RequeueAt(retryAt)
		return nil
	}
	d, err := p.step(ctx, w, now)
	if err != nil {
		return err
	}
	p.report(ctx, w, d)
	if at := slices.IndexFunc(w.OutOfDate, func(c repair.Candidate) bool { return c.Reload != nil }); at >= 0 {
		obstacle := d.Obstacle()
		if d.IsAction() && p.DryRun {
			obstacle.Message = "They stay, because repair.dryRun is on."
		}
		p.Restarts.Report(w.OutOfDate[at].Reload, obstacle)
	}
	if d.Kind == repair.Never || d.Kind == repair.Stale || (d.IsAction() && p.DryRun) {
		p.backoff.Next(string(uid), now)
		p.tracked[uid] = tracked{since: p.tracked[uid].since, retryAt: p.Clock.Now().Add(p.backoff.Get(string(uid)))}
		p.RequeueAt(p.tracked[uid].retryAt)
	} else if d.IsAction() {
		p.backoff.Reset(string(uid))
	}
	return nil
}
