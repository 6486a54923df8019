// Package retention is the controller that removes finished pods, as PodRetentions ask.
package retention

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/ownership/retention"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles one PodRetention at a time. They share one rate limit.
type Controller struct {
	PodsPerMinute int

	Client    client.Client
	Live      client.Reader
	Clock     clock.Clock
	Catalog   *state.Presets
	Pods      *state.Pods
	Publisher *publish.Publisher

	limiter *rate.Limiter
	owners  *ownerMemory
	// removed has the totals that are yet to be stored, so that a write which fails costs no count.
	removed map[types.UID]int64
}

const (
	debounce = time.Second
	// batch is the most removals in one reconcile, and so in one Event.
	batch = 10
)

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	c.limiter, c.removed = rate.NewLimiter(rate.Limit(c.PodsPerMinute)/60, min(batch, c.PodsPerMinute)), map[types.UID]int64{}
	c.owners = &ownerMemory{
		cached: c.Client, live: c.Live, ancestors: c.Catalog.Owners, clock: c.Clock,
		traced: cache.NewExpiringWithClock(c.Clock), answers: cache.NewExpiringWithClock(c.Clock),
	}
	all := func(ctx context.Context, _ client.Object) (requests []ctrl.Request) {
		var list v1.PodRetentionList
		// Before the cache has them, each is about to be reconciled anyway.
		_ = c.Client.List(ctx, &list, client.UnsafeDisableDeepCopy)
		for i := range list.Items {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
		}
		return requests
	}
	return ctrl.NewControllerManagedBy(manager).Named("retention").
		For(&v1.PodRetention{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(namespaces.Metadata(), handler.EnqueueRequestsFromMapFunc(all), builder.WithPredicates(predicate.LabelChangedPredicate{})).
		WatchesRawSource(c.Pods.Source(func(pod *kubepod.Pod, queue state.Queue) {
			if !pod.Ended.IsZero() {
				for _, request := range all(context.Background(), nil) {
					queue.AddAfter(request, debounce)
				}
			}
		})).
		Complete(c)
}

// Reconcile removes some of the pods that are due, and counts the rest.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := &v1.PodRetention{}
	if err := c.Client.Get(ctx, request.NamespacedName, object); err != nil || object.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	status, plan := c.Publisher.Status(object), retention.Plan{Timer: requeue.Timer{Now: c.Clock.Now()}}
	object.Status.Removed = max(object.Status.Removed, c.removed[object.UID])
	policy, invalid := retention.Compile(&object.Spec)
	if invalid == nil {
		plan = policy.Plan(c.covered(ctx, policy), c.owners.forCounting(ctx), plan.Now)
	}
	var refused error
	if !object.Spec.DryRun && len(plan.Due) > 0 {
		refused = c.remove(ctx, object, &plan)
	}
	retention.SetStatus(object, plan, invalid)

	c.removed[object.UID] = object.Status.Removed
	// A leader that is shutting down still stores its count.
	switch err := status.Write(context.WithoutCancel(ctx)); {
	case err == nil:
		delete(c.removed, object.UID)
	case publish.IsStale(err):
		plan.RequeueAfter(debounce)
	default:
		return ctrl.Result{}, errors.Join(refused, err)
	}
	if refused != nil {
		return ctrl.Result{}, refused
	}
	return ctrl.Result{RequeueAfter: requeue.After(plan.Next, c.Clock.Now())}, nil
}

func (c *Controller) covered(ctx context.Context, policy *retention.Policy) (pods [][]*kubepod.Pod) {
	for _, namespace := range c.Pods.Namespaces() {
		if set, err := c.Catalog.Namespaces.Labels(ctx, namespace); err == nil && policy.Covers(set) && !c.Catalog.IsExempt(namespace) {
			pods = append(pods, c.Pods.In(namespace))
		}
	}
	return pods
}

// remove takes the pods that it removes out of the plan. Each goes only if it is still just as it was when it was judged.
func (c *Controller) remove(ctx context.Context, object *v1.PodRetention, plan *retention.Plan) (refused error) {
	// The cache may not have heard of a dry run that was just switched on, nor of our last count.
	var fresh v1.PodRetention
	if err := c.Live.Get(ctx, client.ObjectKeyFromObject(object), &fresh); err != nil || fresh.ResourceVersion != object.ResourceVersion {
		plan.RequeueAfter(debounce)
		return client.IgnoreNotFound(err)
	}
	allowed := min(len(plan.Due), batch, int(c.limiter.TokensAt(c.Clock.Now())))
	c.limiter.ReserveN(c.Clock.Now(), allowed)
	var names []string
	var left []*kubepod.Pod
	for _, pod := range plan.Due[:allowed] {
		if confirmed := c.owners.confirm(ctx, pod); !confirmed || ctx.Err() != nil {
			left = append(left, pod)
			continue
		}
		// A request that is cut off may delete the pod all the same, and would not be counted.
		err := c.Client.Delete(context.WithoutCancel(ctx), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}},
			client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion}, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if err == nil {
			publish.RetentionRemovals.WithLabelValues(object.Name, string(pod.Phase)).Inc()
			names = append(names, pod.Namespace+"/"+pod.Name)
		} else if !publish.IsStale(err) {
			left, refused = append(left, pod), err
		}
	}
	plan.Due = append(left, plan.Due[allowed:]...)
	if len(plan.Due) > 0 {
		plan.RequeueAfter(max(debounce, time.Duration(c.limiter.Burst())*time.Minute/time.Duration(2*c.PodsPerMinute)))
	}
	object.Status.Removed += int64(len(names))
	if len(names) > 0 {
		_ = c.Publisher.Event(ctx, publish.Event{
			About: publish.About(v1.GroupVersion.WithKind("PodRetention"), object), Type: corev1.EventTypeNormal, Reason: v1.ReasonPodsRemoved, Action: "Remove",
			Note: "Removed " + text.Some(names, batch),
		})
	}
	return refused
}
