// Package retention is the controller that removes finished pods, as PodRetentions ask.
package retention

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles one PodRetention at a time. They share one rate limit.
type Controller struct {
	PodsPerMinute int

	Client    client.Client
	Live      client.Reader
	Clock     clock.PassiveClock
	Catalog   *state.Presets
	Pods      *state.Pods
	Publisher *publish.Publisher

	limiter *rate.Limiter
	owners  *ownerStates
}

const (
	debounce = time.Second
	// batch is the most removals in one pass, and so in one Event.
	batch = 10
)

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	c.limiter, c.owners = rate.NewLimiter(rate.Limit(c.PodsPerMinute)/60, min(batch, c.PodsPerMinute)), newOwners(c.Live)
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

// A pass is one look at a PodRetention.
type pass struct {
	*Controller
	requeue.Timer
	object *v1.PodRetention
}

// Reconcile removes some of the pods that are due, and counts the rest.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	p := &pass{Controller: c, Timer: requeue.Timer{Now: c.Clock.Now()}, object: &v1.PodRetention{}}
	if err := c.Client.Get(ctx, request.NamespacedName, p.object); err != nil || p.object.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	status, before := &p.object.Status, p.object.DeepCopy()
	ready := metav1.Condition{Type: v1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1.ReasonActive, ObservedGeneration: p.object.Generation}
	found, invalid := p.survey(ctx)
	if invalid != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, v1.ReasonInvalid, text.Message(invalid.Error())
	} else if found.doubt != "" {
		ready.Message = text.Message("Some pods are protected, because " + found.doubt)
	}
	var err error
	if !p.object.Spec.DryRun && len(found.due) > 0 {
		found.due, err = p.remove(ctx, found.due)
	}
	status.ObservedGeneration, status.Kept, status.Protected, status.Due, status.DuePods = p.object.Generation, found.kept, found.protected, 0, nil
	for _, pod := range found.due {
		if status.Due++; len(status.DuePods) < batch {
			status.DuePods = append(status.DuePods, pod.Namespace+"/"+pod.Name)
		}
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	if !equality.Semantic.DeepEqual(&before.Status, status) {
		// With a patch, an edit to the spec does not cost the count of what was removed.
		err = errors.Join(err, client.IgnoreNotFound(c.Client.Status().Patch(ctx, p.object, client.MergeFrom(before))))
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return requeue.Result(p.Next, c.Clock.Now()), nil
}

// remove returns the pods that are left. Each goes only if it is still just as it was when it was judged.
func (p *pass) remove(ctx context.Context, due []*kubepod.Pod) (left []*kubepod.Pod, err error) {
	// The cache may not have heard of a dry run that was just switched on, nor of our last count.
	var fresh v1.PodRetention
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(p.object), &fresh); err != nil || fresh.ResourceVersion != p.object.ResourceVersion {
		p.RequeueAfter(debounce)
		return due, client.IgnoreNotFound(err)
	}
	var names []string
	for i, pod := range due {
		if i >= batch || !p.limiter.AllowN(p.Clock.Now(), 1) {
			p.RequeueAfter(max(debounce, time.Duration(p.limiter.Burst())*time.Minute/time.Duration(2*p.PodsPerMinute)))
			left = append(left, due[i:]...)
			break
		}
		refused := p.Client.Delete(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}},
			client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion}, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if refused == nil {
			publish.RetentionRemovals.WithLabelValues(p.object.Name, string(pod.Phase)).Inc()
			names = append(names, pod.Namespace+"/"+pod.Name)
		} else if !apierrors.IsConflict(refused) && !apierrors.IsNotFound(refused) {
			left, err = append(left, pod), refused
		}
	}
	if p.object.Status.Removed += int64(len(names)); len(names) > 0 {
		p.Publisher.Event(ctx, publish.Event{
			About: publish.About(v1.GroupVersion.WithKind("PodRetention"), p.object), Type: corev1.EventTypeNormal, Reason: v1.ReasonPodsRemoved, Action: "Remove",
			Note: "Removed " + text.Some(names, batch),
		})
	}
	return left, err
}
