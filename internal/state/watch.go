package state

import (
	"context"
	"fmt"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// watch holds what is kept of all objects of one kind. It runs on the leader only.
type watch[T any] struct{ informer cache.SharedIndexInformer }

// Start runs the watch until the context ends.
func (w watch[T]) Start(ctx context.Context) error {
	w.informer.RunWithContext(ctx)
	return nil
}

// WaitForSync returns once it has every object.
func (w watch[T]) WaitForSync(ctx context.Context) error {
	if !cache.WaitForCacheSync(ctx.Done(), w.informer.HasSynced) {
		return fmt.Errorf("the first list of %T did not complete", *new(T))
	}
	return nil
}

func (w watch[T]) byIndex(index, key string) []T {
	// The only error is for an index that does not exist.
	objects, _ := w.informer.GetIndexer().ByIndex(index, key)
	typed := make([]T, len(objects))
	for i, object := range objects {
		typed[i], _ = object.(T)
	}
	return typed
}

// Queue is a controller's queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// source keeps its controller from starting before the watch has every object.
func (w watch[T]) source(handler func(Queue) cache.ResourceEventHandler) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		if _, err := w.informer.AddEventHandler(handler(queue)); err != nil {
			return err
		}
		return w.WaitForSync(ctx)
	})
}
