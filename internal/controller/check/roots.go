package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/state"
)

const (
	// searchFloor is the least time between two searches in a namespace.
	searchFloor = 5 * time.Second
	// searchAgain is for failures that stay as they are. A root can change though no check does.
	searchAgain = time.Minute
)

// An explainer finds the roots of all failing checks of a namespace in one search. A request has only a name.
type explainer struct {
	*Controller
	// searched has the time of each namespace's last search.
	searched sync.Map
}

func failedTargets(object client.Object) []v1.FailedTarget {
	c, _ := object.(*v1.SyntheticCheck)
	if run := check.Unexplained(c); run != nil {
		return run.FailedTargets
	}
	return nil
}

func (e *explainer) register(manager ctrl.Manager) error {
	if e.Roots == nil {
		return nil
	}
	news := predicate.NewPredicateFuncs(func(object client.Object) bool { return failedTargets(object) != nil })
	news.UpdateFunc = func(u event.UpdateEvent) bool {
		return failedTargets(u.ObjectNew) != nil && !slices.Equal(failedTargets(u.ObjectOld), failedTargets(u.ObjectNew))
	}
	return ctrl.NewControllerManagedBy(manager).Named("check-roots").
		WithOptions(runner.ControllerOptions(2)).
		Watches(&v1.SyntheticCheck{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: object.GetNamespace()}}}
		}), builder.WithPredicates(news)).
		WatchesRawSource(e.Events.Synced()).
		WatchesRawSource(e.Roots.Evidence.Pods.Source(func(*kubepod.Pod, state.Queue) {})).
		Complete(e)
}

func (e *explainer) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var checks v1.SyntheticCheckList
	if err := e.Client.List(ctx, &checks, client.InNamespace(request.Name), client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	q := root.Question{Now: e.Clock.Now()}
	for i := range checks.Items {
		if c := &checks.Items[i]; check.Unexplained(c) != nil && !check.IsOver(c, check.Unexplained(c), q.Now) {
			q.Checks = append(q.Checks, c)
		}
	}
	if len(q.Checks) == 0 {
		e.searched.Delete(request.Name)
		return ctrl.Result{}, nil
	}
	remembered, _ := e.searched.Load(request.Name)
	if last, _ := remembered.(time.Time); q.Now.Sub(last) < searchFloor {
		return ctrl.Result{RequeueAfter: searchFloor - q.Now.Sub(last)}, nil
	}
	found, err := e.gather(ctx, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	search, err := e.Roots.Find(ctx, found, q)
	if e.searched.Store(request.Name, e.Clock.Now()); err != nil {
		return ctrl.Result{}, err
	}
	for _, cached := range q.Checks {
		// A search that an error has hindered may take a symptom for the root.
		roots := search.Roots.OfCheck(cached)
		if equality.Semantic.DeepEqual(roots, cached.Status.Roots) || (len(search.Warnings) > 0 && len(cached.Status.Roots) > 0) {
			continue
		}
		c := cached.DeepCopy()
		err = errors.Join(err, client.IgnoreNotFound(e.Publisher.AmendCheck(ctx, c, func() {
			if slices.Equal(failedTargets(c), failedTargets(cached)) {
				c.Status.Roots = roots
			}
		})))
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: searchAgain}, nil
}

func (c *Controller) gather(ctx context.Context, namespace string) (*triage.Evidence, error) {
	source, _ := c.Roots.Evidence.In(namespace)
	return evidence.Gather(ctx, source, namespace, c.Clock.Now())
}

// presetAtFault returns the root of a pod that cannot start, if that is a preset. The pod may be nil. Its own diagnosis
// stands if the search fails.
func (c *Controller) presetAtFault(ctx context.Context, pod *corev1.Pod) *tenant.Root {
	if c.Roots == nil || pod == nil || len(preset.ReadStamp(pod.Annotations)) == 0 {
		return nil
	}
	found, _ := c.gather(ctx, pod.Namespace)
	troubles := slices.DeleteFunc(found.Troubles(), func(t *triage.Trouble) bool { return t.Pod != pod.Name })
	search, _ := c.Roots.Find(ctx, found, root.Question{Now: found.Now, Stuck: troubles})
	if at := slices.IndexFunc(search.Roots, func(r *tenant.Root) bool { return r.Cause == root.PresetBreaksPod && !r.Withheld }); at >= 0 {
		return search.Roots[at]
	}
	return nil
}
