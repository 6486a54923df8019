// Package state is what the operator keeps in memory: pods, Events, presets, and which pods have which presets. All of it
// can be read again from the API server, so it finds work and never justifies an action.
package state

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/cluster/informer"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

// Pods holds every pod of the cluster. It runs on the leader only.
type Pods struct {
	reflector *cache.Reflector
	store     *podStore
}

// NewPods returns a cache that reads through a REST client for the core group.
func NewPods(core cache.Getter) *Pods {
	all, store := cache.NewListWatchFromClient(core, "pods", metav1.NamespaceAll, fields.Everything()), newPodStore()
	return &Pods{informer.NewReflector(all, &corev1.Pod{}, coverage.Slim, store), store}
}

// Start runs the watch until the context ends.
func (c *Pods) Start(ctx context.Context) error {
	c.reflector.RunWithContext(ctx)
	return nil
}

// WaitForSync returns once it has every pod.
func (c *Pods) WaitForSync(ctx context.Context) error {
	select {
	case <-c.store.synced:
		return nil
	case <-ctx.Done():
		return errors.New("the first list of pods did not complete")
	}
}

// Get returns a pod, or nil.
func (c *Pods) Get(namespace, name string) *kubepod.Pod {
	c.store.mu.RLock()
	defer c.store.mu.RUnlock()
	return c.store.pods[namespace][name]
}

// Namespaces returns the namespaces that have pods.
func (c *Pods) Namespaces() []string {
	c.store.mu.RLock()
	defer c.store.mu.RUnlock()
	return slices.Collect(maps.Keys(c.store.pods))
}

// In returns the pods of a namespace, in no order.
func (c *Pods) In(namespace string) []*kubepod.Pod {
	c.store.mu.RLock()
	defer c.store.mu.RUnlock()
	pods := c.store.pods[namespace]
	return slices.AppendSeq(make([]*kubepod.Pod, 0, len(pods)), maps.Values(pods))
}

// Source calls changed with each pod that comes or goes, and with both states of one whose kept fields change. That must not
// block. It leaves out the pods that are there when the controller starts, which waits until they are all known.
func (c *Pods) Source(changed func(*kubepod.Pod, Queue)) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		c.store.subscribe(func(pod *kubepod.Pod) { changed(pod, queue) })
		return c.WaitForSync(ctx)
	})
}
