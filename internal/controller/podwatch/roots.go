package podwatch

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/requeue"
)

// search looks for the roots of a namespace if that is due and it gets a turn, and returns what is known then.
func (c *Controller) search(ctx context.Context, found *triage.Evidence, report triage.Report, troubles troubleSet, last search, timer *requeue.Timer) search {
	if len(report.Due) == 0 {
		// The floor holds for a trouble that comes and goes, too.
		return search{known: true, ended: last.ended}
	}
	at, changed := last.next(troubles)
	if at.After(found.Now) {
		timer.RequeueAt(at)
		return last
	}
	gotTurn := c.turns.take(changed)
	if !gotTurn {
		// Namespaces that all came back at one moment would find the turns taken again.
		timer.RequeueAfter(wait.Jitter(debounce, 2))
		last.postponed = cmp.Or(last.postponed, found.Now)
		return last
	}
	defer c.turns.release()

	roots, how := c.findRoots(ctx, found, report)
	before := last.roots.Stored()
	for _, watch := range found.Watches {
		before = append(before, watch.Object.Status.Roots...)
	}
	roots.Settle(before)
	next := last.after(roots, how, troubles, c.Clock.Now())
	at, _ = next.next(troubles)
	timer.RequeueAt(at)
	return next
}

func (c *Controller) findRoots(ctx context.Context, found *triage.Evidence, report triage.Report) (tenant.Roots, outcome) {
	reader, sources := &goneNoter{Reader: c.Roots.Reader}, c.Roots
	sources.Reader = reader
	result, err := sources.Find(ctx, found, root.Question{Now: found.Now, StuckFor: c.StuckFor, Stuck: report.Due, Young: slices.Concat(report.Young, report.Excess)})
	roots, warnings := result.Roots, result.Warnings

	log := ctrl.LoggerFrom(ctx)
	log.V(1).Info("Searched for roots", "roots", len(roots), "took", c.Clock.Since(found.Now), "forbidden", result.Forbidden)
	switch {
	case err != nil:
		log.Info("The search for roots was cut short", "reason", err.Error())
		return nil, timedOut
	case slices.ContainsFunc(report.Due, func(t *triage.Trouble) bool {
		return t.Subject != nil && slices.Contains(reader.gone, client.ObjectKey{Namespace: t.Namespace, Name: t.Pod})
	}):
		return nil, overtaken
	case len(warnings) > 0:
		log.Info("The search for roots could not read everything", "warnings", warnings)
		return roots, readSome
	}
	return roots, readAll
}

// A goneNoter notes the pods that the cache still has and the API server has not.
type goneNoter struct {
	client.Reader
	gone []client.ObjectKey
}

func (r *goneNoter) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	err := r.Reader.Get(ctx, key, into, options...)
	if _, isPod := into.(*corev1.Pod); isPod && apierrors.IsNotFound(err) {
		r.gone = append(r.gone, key)
	}
	return err
}
