// Package preset is the controller that keeps the status of PodPresets and ClusterPodPresets.
package preset

import (
	"context"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/controller/repair"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles both kinds. A request without a namespace is for a ClusterPodPreset.
type Controller struct {
	Client    client.Client
	Clock     clock.PassiveClock
	Events    events.EventRecorder
	Catalog   *state.Presets
	Census    *state.Coverage
	Validator *dryrun.Validator
	Registrar *registration.Registrar
	// Halts says where repair has stopped for a preset. It is nil if repair is turned off.
	Halts func(context.Context, *preset.Preset) ([]string, error)
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	wake := func(presets func(client.Object) []*preset.Preset) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, changed client.Object) []ctrl.Request {
			return requests(presets(changed))
		})
	}
	wakeAll := wake(func(client.Object) []*preset.Preset { return c.Catalog.All() })
	relabelled := builder.WithPredicates(predicate.LabelChangedPredicate{})
	b := ctrl.NewControllerManagedBy(manager).Named("preset").
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(&v1.PodPreset{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1.ClusterPodPreset{}, &handler.EnqueueRequestForObject{}).
		Watches(&admissionv1.MutatingWebhookConfiguration{}, wakeAll).
		Watches(namespaces.Metadata(), wake(func(ns client.Object) []*preset.Preset { return c.Catalog.Near(ns.GetName()) }), relabelled).
		WatchesRawSource(c.Catalog.Source(c.affectedBy)).
		WatchesRawSource(c.Census.Source())
	for _, kind := range owners.Watched {
		b = b.Watches(owners.Metadata(kind), wake(c.selectingByOwnerLabels), relabelled)
	}
	if c.Halts != nil {
		b = b.Watches(&corev1.ConfigMap{}, wakeAll, builder.WithPredicates(repair.HaltsChanged))
	}
	return b.Complete(c)
}

func requests(presets []*preset.Preset) []ctrl.Request {
	requests := make([]ctrl.Request, len(presets))
	for i, p := range presets {
		requests[i].NamespacedName = p.Key()
	}
	return requests
}

// affectedBy returns a changed preset and those whose conflicts it may have changed.
func (c *Controller) affectedBy(changed types.NamespacedName) []ctrl.Request {
	others := c.Catalog.Near(changed.Namespace)
	if changed.Namespace == "" {
		others = c.Catalog.All()
	}
	return append(requests(others), ctrl.Request{NamespacedName: changed})
}

func (c *Controller) selectingByOwnerLabels(owner client.Object) []*preset.Preset {
	return slices.DeleteFunc(c.Catalog.Near(owner.GetNamespace()), func(p *preset.Preset) bool {
		return p.Spec.Owner == nil || p.Spec.Owner.Selector == nil
	})
}

// Reconcile writes a preset's status, if it has changed.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := preset.Blank(request.NamespacedName)
	if err := c.Client.Get(ctx, request.NamespacedName, object); apierrors.IsNotFound(err) {
		c.Census.Forget(request.NamespacedName)
		publishCounts(request.NamespacedName, nil)
		return ctrl.Result{}, nil
	} else if err != nil || object.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, err
	}
	status := object.PresetStatus()
	stored := status.DeepCopy()

	p, known := c.inForce(ctx, object)
	if !known {
		return ctrl.Result{}, nil
	}
	var count state.Census
	status.Pods = nil
	if p == nil {
		c.Census.Forget(request.NamespacedName)
	} else {
		var err error
		if count, err = c.Census.Take(ctx, p); err != nil {
			return ctrl.Result{}, err
		}
		if err := c.setReady(ctx, object, p, count); err != nil {
			return ctrl.Result{}, err
		}
		status.Pods = &count.Counts
	}
	publishCounts(request.NamespacedName, status.Pods)
	result := ctrl.Result{RequeueAfter: c.setConflicts(ctx, object, count)}
	if count.Partial {
		result.RequeueAfter = time.Second
	} else if count.Doubt != "" {
		// Nothing tells us when the permission is granted.
		result.RequeueAfter = owners.RememberFor
	}

	c.setRepairHalted(ctx, object, p)
	if request.Namespace == "" {
		status.ExemptNamespaces = c.Catalog.Exempt()
	}
	status.ObservedGeneration = object.GetGeneration()
	if equality.Semantic.DeepEqual(stored, status) {
		return result, nil
	}
	// After a conflict the cache is behind, and will wake us when it catches up.
	if err := c.Client.Status().Update(ctx, object); !apierrors.IsConflict(err) && client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}
