// Package state is what the operator keeps in memory: pods, Events, presets, and which pods have which presets. All of it
// can be read again from the API server, so it finds work and never justifies an action.
package state

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/cluster/informer"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

// Pods holds every pod of the cluster.
type Pods struct{ watch[*kubepod.Pod] }

// NewPods returns a cache that reads through a REST client for the core group.
func NewPods(core cache.Getter) (*Pods, error) {
	informer, err := informer.New(cache.NewListWatchFromClient(core, "pods", metav1.NamespaceAll, fields.Everything()),
		&corev1.Pod{}, coverage.Slim, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	return &Pods{watch[*kubepod.Pod]{informer}}, err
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
func (c *Pods) In(namespace string) []*kubepod.Pod { return c.byIndex(cache.NamespaceIndex, namespace) }

// Source calls changed with each pod that comes or goes, and with both states of one whose kept fields change. It leaves
// out the pods that are there when the controller starts.
func (c *Pods) Source(changed func(*kubepod.Pod, Queue)) source.Source {
	return c.source(func(queue Queue) cache.ResourceEventHandler {
		notify := func(object any) {
			if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = tombstone.Obj
			}
			if pod, ok := object.(*kubepod.Pod); ok {
				changed(pod, queue)
			}
		}
		return cache.ResourceEventHandlerDetailedFuncs{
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
		}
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
