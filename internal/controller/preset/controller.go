// Package preset is the controller that keeps the status of PodPresets and ClusterPodPresets.
package preset

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/cluster/ledger"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles both kinds. A request without a namespace is for a ClusterPodPreset.
type Controller struct {
	Client    client.Reader
	Clock     clock.PassiveClock
	Publisher *publish.Publisher
	Presets   *state.Presets
	Coverage  *state.Coverage
	Validator *dryrun.Validator
	Reach     *state.Reach
	// Registered reports whether the API server sends a preset's pods to the webhook.
	Registered func(context.Context, *preset.Preset) (bool, error)
	// OverLimit says why the webhook configuration has no room for a required preset. It is nil if there is room.
	OverLimit func(context.Context, *preset.Preset) *field.Error
	// Ledger is nil if repair is turned off.
	Ledger *ledger.Store
	// Broken is nil if diagnosis is turned off.
	Broken   *state.Broken
	Rollouts *Rollouts
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	all := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return state.Requests(c.Presets.All()) })
	b := ctrl.NewControllerManagedBy(manager).Named("preset").
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(&v1.PodPreset{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1.ClusterPodPreset{}, &handler.EnqueueRequestForObject{}).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, all).
		WatchesRawSource(c.Reach.Source(c.Presets)).
		WatchesRawSource(c.Coverage.Counted(func(queue state.Queue, key types.NamespacedName) { queue.Add(ctrl.Request{NamespacedName: key}) }))
	if c.Ledger != nil {
		b = b.Watches(&corev1.ConfigMap{}, all, builder.WithPredicates(predicate.Funcs{UpdateFunc: haltsMayDiffer}))
	}
	if c.Broken != nil {
		b = b.WatchesRawSource(c.Broken.Source(c.Presets))
	}
	return b.Complete(c)
}

// haltsMayDiffer passes over the many changes to the ledger that cannot matter to a status.
func haltsMayDiffer(change event.UpdateEvent) bool {
	before, _ := change.ObjectOld.(*corev1.ConfigMap)
	after, _ := change.ObjectNew.(*corev1.ConfigMap)
	return !ledger.IsClear(before) || !ledger.IsClear(after)
}

// Reconcile writes a preset's status, if it has changed.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := preset.Blank(request.NamespacedName)
	if err := c.Client.Get(ctx, request.NamespacedName, object); err != nil || object.GetDeletionTimestamp() != nil {
		c.Rollouts.forget(request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	seen, err := c.observe(ctx, object)
	if err != nil || seen == nil {
		return ctrl.Result{}, err
	}
	var events []publish.Event
	if seen.invalid != nil {
		about := publish.About(v1.GroupVersion.WithKind(preset.IDOf(object).Kind()), object)
		events = append(events, publish.Event{About: about, Type: corev1.EventTypeWarning, Reason: v1.ReasonInvalid, Action: "Validate", Note: seen.invalid.Error()})
	}
	writer, now := c.Publisher.Status(object), c.Clock.Now()
	status, next := statusOf(object, seen, now)
	events = append(events, slices.Concat(breakEvents(object, status), rolloutEvents(object, seen.rollout))...)
	*object.PresetStatus() = status
	// After a conflict the cache lags, and its next change brings us back.
	if err := writer.Write(ctx, events...); err != nil && !publish.IsStale(err) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: requeue.After(next, now)}, nil
}

// observe returns nil while this generation has yet to be counted. The count brings us back.
func (c *Controller) observe(ctx context.Context, object v1.Preset) (*observed, error) {
	seen := &observed{exempt: c.Presets.Exempt()}
	if c.Broken != nil {
		seen.diagnosis = true
		seen.broken, seen.brokenComplete = c.Broken.By(client.ObjectKeyFromObject(object))
	}
	reason := catalog.StateOf(object)
	if c.Presets.IsExempt(object.GetNamespace()) || reason == v1.ReasonInvalid {
		return seen, nil
	}
	p := c.Presets.Get(client.ObjectKeyFromObject(object))
	if p != nil && (!p.Is(object) || c.Coverage.Of(p) == nil) {
		return nil, nil
	}
	// The webhook that guards presets fails open, so each generation is checked here too.
	if p == nil || reason == catalog.Pending || reason == v1.ReasonNamespaceExempt || meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionValidated) != nil {
		if _, err := c.Validator.Validate(ctx, object); apierrors.IsInvalid(err) {
			seen.invalid = err
			return seen, nil
		} else if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Taking the preset for valid until it can be checked")
			seen.unchecked = true
		}
	}
	if p != nil {
		seen.coverage = c.Coverage.Of(p)
	}
	if seen.coverage == nil {
		return nil, nil
	}
	if c.Ledger != nil {
		stored, err := c.Ledger.Read(ctx)
		seen.repair, seen.ledgerErr = true, err
		if err == nil {
			seen.halts = stored.Halts(p)
		}
	}
	var err error
	if seen.registered, err = c.Registered(ctx, p); err != nil {
		return nil, err
	}
	seen.unreachable, seen.tested = c.Reach.Failure()
	if excess := c.OverLimit(ctx, p); excess != nil {
		seen.overLimit = excess.Detail
	}
	seen.rollout, err = c.Rollouts.next(ctx, p, object, c.Clock.Now())
	return seen, err
}
