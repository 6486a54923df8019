// Package repair is the controller that replaces pods that are behind their presets.
//
// It deletes production pods, so it trusts its caches only to find work. Before each action it fetches the pod, judges
// it again, checks that its owner would recreate it, and proves with a dry run that the replacement would be injected.
// It then writes the action to a ledger in the API, and only then acts: the limits hold across a change of leader.
package repair

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Options are the cluster-wide settings of repair.
type Options struct {
	// DryRun tells in Events what would be done, and does nothing.
	DryRun bool
	// FailingAfter is how long a pod may be unready, or in init, before it counts as failing.
	FailingAfter time.Duration
	// OwnerInterval is the least time between two removals from one workload.
	OwnerInterval time.Duration
	// PodsPerMinute is the most removals in any minute, in the whole cluster.
	PodsPerMinute int
	// ConcurrentRollouts is the most rollouts that are under way at once.
	ConcurrentRollouts int
	// SettleFor is how long a workload must stay available for its rollout to be complete.
	SettleFor time.Duration
}

// Controller sweeps over all workloads with pods behind. The limits are shared, so it does one thing at a time.
type Controller struct {
	Options
	Client  client.Client
	Live    client.Reader
	Clock   clock.PassiveClock
	Catalog *state.Presets
	Census  *state.Coverage
	Pods    *state.Pods
	// Ledger names the ConfigMap that holds the ledger.
	Ledger    types.NamespacedName
	Publisher *publish.Publisher

	notes map[types.UID]*note
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(manager).Named("repair").
		Watches(&corev1.ConfigMap{}, &handler.EnqueueRequestForObject{}).
		WatchesRawSource(c.Census.Taken(ctrl.Request{NamespacedName: c.Ledger})).
		Complete(c)
}

// A sweep is one pass over the cluster.
type sweep struct {
	*Controller
	ledger *ledger
	requeue.Timer
	// workloads holds the active pods of the namespaces that were looked at, by workload.
	workloads map[string]map[types.UID][]*kubepod.Pod
	ancestors map[string]owner.Ancestors
}

// Reconcile makes one sweep.
func (c *Controller) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	// With part of the picture, a halt would be lifted and a rollout forgotten. The next census wakes us.
	behind, complete := c.Census.Behind()
	if !complete {
		return ctrl.Result{}, nil
	}
	book, err := readLedger(ctx, c.Client, c.Ledger)
	if err != nil {
		return ctrl.Result{}, fmt.Errorf("nothing is repaired without the ledger: %w", err)
	}
	s := &sweep{Controller: c, ledger: book, Timer: requeue.Timer{Now: c.Clock.Now()}, workloads: map[string]map[types.UID][]*kubepod.Pod{}, ancestors: map[string]owner.Ancestors{}}
	if err := s.run(ctx, s.group(ctx, behind)); errors.Is(err, errLedger) && apierrors.IsConflict(err) {
		// The cache is behind, and will wake us when it catches up.
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return requeue.Result(s.Next, c.Clock.Now()), nil
}

func (s *sweep) run(ctx context.Context, targets []*target) error {
	if err := s.review(ctx, targets); err != nil {
		return err
	}
	s.keepNotes(targets)
	for _, t := range targets {
		if err := s.attempt(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// attemptTimeout keeps one workload from holding up the others.
const attemptTimeout = 20 * time.Second

// attempt does the next thing for one workload, or says why it does not. Only trouble with the ledger is an error.
func (s *sweep) attempt(ctx context.Context, t *target) error {
	due := s.due(t)
	s.tellOfCasualties(ctx, t, due)
	if len(due) == 0 || s.pausedAfterRefusal(t) {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	outcome := s.repair(bounded, t, due)
	if errors.Is(outcome, errLedger) {
		return outcome
	}
	s.tell(ctx, t, outcome)
	return nil
}

// repair rolls the workload out if that is called for, and otherwise removes one pod.
func (s *sweep) repair(ctx context.Context, t *target, due []candidate) error {
	due, err := t.replaceable(due)
	if len(due) == 0 {
		return err
	}
	record := s.ledger.Workloads[t.uid()]
	if record.haltedFor(due) {
		return nil
	}
	if _, again := t.forRollout(due, record); record.rollingOut() && !again {
		return s.besideRollout(ctx, t, due, record)
	}
	held := s.rollOutIfDue(ctx, t, due)
	switch {
	case errors.Is(held, errNoRollout):
		return s.removeOne(ctx, t, due)
	case held == nil, errors.Is(held, errLedger), errors.As(held, new(*rehearsal)), len(failing(due)) == 0:
		return held
	default:
		// Failing pods need not wait for the workload.
		return s.removeOne(ctx, t, failing(due))
	}
}
