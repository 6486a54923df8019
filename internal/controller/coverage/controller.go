// Package coverage is the controller that counts each preset's pods, and keeps the results in state.Coverage.
package coverage

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/coverage"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller takes requests for both kinds of preset. One without a namespace is for a ClusterPodPreset.
type Controller struct {
	Live     client.Reader
	Presets  *state.Presets
	Pods     *state.Pods
	Coverage *state.Coverage

	// verdicts has those of each preset's last count, by the preset's name.
	verdicts sync.Map
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	relabelled := builder.WithPredicates(predicate.LabelChangedPredicate{})
	b := ctrl.NewControllerManagedBy(manager).Named("coverage").
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(namespaces.Metadata(), handler.EnqueueRequestsFromMapFunc(c.forNamespace), relabelled).
		WatchesRawSource(c.Presets.Source(c.forPreset)).
		WatchesRawSource(c.Pods.Source(c.enqueueForPod))
	for _, kind := range owners.Watched {
		b = b.Watches(owners.Metadata(kind), handler.EnqueueRequestsFromMapFunc(c.forOwner), relabelled)
	}
	return b.Complete(c)
}

func (c *Controller) forNamespace(_ context.Context, namespace client.Object) []ctrl.Request {
	return state.Requests(c.Presets.Near(namespace.GetName()))
}

// forPreset returns a changed preset and those whose conflicts it may have changed.
func (c *Controller) forPreset(changed types.NamespacedName) []ctrl.Request {
	others := c.Presets.Near(changed.Namespace)
	if changed.Namespace == "" {
		others = c.Presets.All()
	}
	return append(state.Requests(others), ctrl.Request{NamespacedName: changed})
}

func (c *Controller) forOwner(_ context.Context, owner client.Object) []ctrl.Request {
	return state.Requests(slices.DeleteFunc(c.Presets.Near(owner.GetNamespace()), func(p *preset.Preset) bool {
		return p.Spec.Owner == nil || p.Spec.Owner.Selector == nil
	}))
}

func (c *Controller) enqueueForPod(pod *kubepod.Pod, queue state.Queue) {
	for _, p := range matching(pod, c.Presets.Near(pod.Namespace)) {
		queue.AddAfter(ctrl.Request{NamespacedName: p.Key()}, state.Debounce)
	}
}

// Reconcile counts the pods of one preset.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key := request.NamespacedName
	p := c.Presets.Get(key)
	if p == nil {
		c.verdicts.Delete(key)
		publish.PresetPods.DeletePartialMatch(prometheus.Labels{"preset_namespace": key.Namespace, "preset": key.Name})
		c.Coverage.Set(key, nil)
		return ctrl.Result{}, nil
	}
	n := &count{Controller: c, result: &coverage.Result{Preset: p}, judged: verdicts{}, hinted: verdicts{}, fetches: map[bool]int{}}
	if earlier, known := c.verdicts.Load(key); known && c.Coverage.Of(p) != nil {
		n.earlier, _ = earlier.(verdicts)
	}
	// A preset that has changed meanwhile is about to be counted again.
	if err := n.run(ctx); err != nil || c.Presets.Get(key) != p {
		return ctrl.Result{}, err
	}
	counts := n.result.Counts
	for state, pods := range map[string]int32{"current": counts.Current, "missed": counts.Missed, "outdated": counts.Outdated, "conflicting": counts.Conflicting} {
		publish.PresetPods.WithLabelValues(key.Namespace, key.Name, state).Set(float64(pods))
	}
	if p.Spec.Rollout != nil {
		publish.PresetPods.WithLabelValues(key.Namespace, key.Name, "waiting").Set(float64(counts.Waiting))
	} else {
		publish.PresetPods.DeleteLabelValues(key.Namespace, key.Name, "waiting")
	}
	c.verdicts.Store(key, n.judged)
	c.Coverage.Set(key, n.result)
	switch {
	case len(n.hinted) > 0:
		return ctrl.Result{RequeueAfter: time.Second}, nil
	case n.result.UnknownOwner != "":
		// No watch reports that the permission has been granted.
		return ctrl.Result{RequeueAfter: owners.RememberFor}, nil
	}
	return ctrl.Result{}, nil
}
