// Package state is what the operator keeps in memory: pods, Events, presets, and which pods have which presets. All of it
// can be read again from the API server, so it finds work and never justifies an action.
package state

import (
	"context"
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/cluster/informer"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

// Pods holds every pod of the cluster. It runs on the leader only.
type Pods struct{ informer cache.SharedIndexInformer }

// NewPods returns a cache that reads through a REST client for the core group.
func NewPods(core cache.Getter) (*Pods, error) {
	informer, err := informer.New(cache.NewListWatchFromClient(core, "pods", metav1.NamespaceAll, fields.Everything()),
		&corev1.Pod{}, coverage.Slim, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	return &Pods{informer}, err
}

// Start runs the watch until the context ends.
func (c *Pods) Start(ctx context.Context) error {
	c.informer.RunWithContext(ctx)
	return nil
}

// WaitForSync returns once the cache has every pod.
func (c *Pods) WaitForSync(ctx context.Context) error {
	if !cache.WaitForCacheSync(ctx.Done(), c.informer.HasSynced) {
		return errors.New("the pods could not be listed")
	}
	return nil
}

// Get returns a pod, or nil.
func (c *Pods) Get(namespace, name string) *kubepod.Pod {
	object, _, _ := c.informer.GetStore().GetByKey(cache.NewObjectName(namespace, name).String())
	pod, _ := object.(*kubepod.Pod)
	return pod
}

// Namespaces returns the namespaces that have pods.
func (c *Pods) Namespaces() []string {
	return c.informer.GetIndexer().ListIndexFuncValues(cache.NamespaceIndex)
}

// In returns the pods of a namespace, in no order.
func (c *Pods) In(namespace string) []*kubepod.Pod {
	// The only error is for an index that does not exist.
	objects, _ := c.informer.GetIndexer().ByIndex(cache.NamespaceIndex, namespace)
	pods := make([]*kubepod.Pod, 0, len(objects))
	for _, object := range objects {
		if pod, ok := object.(*kubepod.Pod); ok {
			pods = append(pods, pod)
		}
	}
	return pods
}

// Queue is a controller's queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Source calls changed with each pod that comes or goes, and with both states of one whose kept fields change. The
// controller does not start before the cache is complete, and is not told of the pods that are there by then.
func (c *Pods) Source(changed func(*kubepod.Pod, Queue)) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		notify := func(object any) {
			if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = tombstone.Obj
			}
			if pod, ok := object.(*kubepod.Pod); ok {
				changed(pod, queue)
			}
		}
		_, err := c.informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
			AddFunc: func(object any, initial bool) {
				if !initial {
					notify(object)
				}
			},
			UpdateFunc: func(before, after any) {
				if !sameButForVersion(before, after) {
					notify(before)
					notify(after)
				}
			},
			DeleteFunc: notify,
		})
		if err != nil {
			return err
		}
		return c.WaitForSync(ctx)
	})
}

func sameButForVersion(before, after any) bool {
	a, aOK := before.(*kubepod.Pod)
	b, bOK := after.(*kubepod.Pod)
	if !aOK || !bOK {
		return false
	}
	updated := *a
	updated.ResourceVersion = b.ResourceVersion
	return reflect.DeepEqual(&updated, b)
}
