package state

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/preset"
)

// ErrNotSynced means that the catalog may lack presets, so nothing can be concluded from it.
var ErrNotSynced = errors.New("the presets have not been loaded yet")

// Presets is a catalog that a watch keeps current, on every replica.
type Presets struct {
	*catalog.Catalog

	synced      []func() bool
	mu          sync.Mutex
	subscribers []func(types.NamespacedName)
}

func (c *Presets) notify(changed types.NamespacedName) {
	c.mu.Lock()
	subscribers := c.subscribers
	c.mu.Unlock()
	for _, notify := range subscribers {
		notify(changed)
	}
}

// Watch keeps the catalog current. Call it before the informers start.
func (c *Presets) Watch(ctx context.Context, informers cache.Informers) error {
	put := func(object any) {
		if p, ok := object.(v1.Preset); ok {
			key := client.ObjectKeyFromObject(p)
			before := c.Get(key)
			c.Put(p)
			if before == nil || before != c.Get(key) {
				c.notify(key)
			}
		}
	}
	for _, kind := range []client.Object{&v1.PodPreset{}, &v1.ClusterPodPreset{}} {
		informer, err := informers.GetInformer(ctx, kind)
		if err != nil {
			return fmt.Errorf("watching %T; are the CRDs installed? %w", kind, err)
		}
		handler, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    put,
			UpdateFunc: func(_, object any) { put(object) },
			DeleteFunc: func(object any) {
				if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
					c.Remove(name.AsNamespacedName())
					c.notify(name.AsNamespacedName())
				}
			},
		})
		if err != nil {
			return err
		}
		c.synced = append(c.synced, handler.HasSynced)
	}
	return nil
}

// Synced reports whether the catalog has every preset that existed when the watch began.
func (c *Presets) Synced() bool {
	return !slices.ContainsFunc(c.synced, func(synced func() bool) bool { return !synced() })
}

// WaitForSync returns once it has.
func (c *Presets) WaitForSync(ctx context.Context) error {
	if !toolscache.WaitForCacheSync(ctx.Done(), c.Synced) {
		return ErrNotSynced
	}
	return nil
}

// Source enqueues requests for each preset, and then after each change has reached the catalog. The controller does
// not start before the catalog is complete.
func (c *Presets) Source(requests func(changed types.NamespacedName) []reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		if err := c.WaitForSync(ctx); err != nil {
			return err
		}
		notify := func(changed types.NamespacedName) {
			for _, request := range requests(changed) {
				queue.Add(request)
			}
		}
		c.mu.Lock()
		c.subscribers = append(c.subscribers, notify)
		c.mu.Unlock()
		for _, p := range c.All() {
			notify(p.Key())
		}
		return nil
	})
}

// Requests returns a request for each preset.
func Requests(presets []*preset.Preset) []reconcile.Request {
	requests := make([]reconcile.Request, len(presets))
	for i, p := range presets {
		requests[i].NamespacedName = p.Key()
	}
	return requests
}
