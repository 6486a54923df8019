// Package informer makes informers that keep only part of each object, and never hold many whole ones.
//
// A transform alone does not do that. Where the API server cannot stream the first list, an informer gets it in one
// piece, and transforms it afterwards.
package informer

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

const (
	// pageSize is small because a page of pods, read and decoded, takes some 50 KB for each.
	pageSize = 100
	// maxPages makes the pages of a long list larger. For each page etcd counts all the keys that follow, so the time
	// would otherwise grow with the square of the length.
	maxPages = 200
)

// New returns an informer whose objects are what slim makes of the whole ones. Those must have object metadata.
func New[Whole runtime.Object, Slim any](from cache.ListerWatcher, blank Whole, slim func(Whole) Slim, indexers cache.Indexers) (cache.SharedIndexInformer, error) {
	s := slimmer[Whole, Slim](slim)
	informer := cache.NewSharedIndexInformer(Paged(from, s.list), blank, 0, indexers)
	return informer, informer.SetTransform(s.transform)
}

type slimmer[Whole runtime.Object, Slim any] func(Whole) Slim

func (s slimmer[Whole, Slim]) list(whole Whole) runtime.Object { return &listed[Slim]{s(whole)} }

func (s slimmer[Whole, Slim]) transform(object any) (any, error) {
	switch o := object.(type) {
	case *listed[Slim]:
		return o.slim, nil
	case Whole:
		return s(o), nil
	}
	return object, nil
}

func (s slimmer[Whole, Slim]) of(object any) Slim {
	transformed, _ := s.transform(object)
	slim, _ := transformed.(Slim)
	return slim
}

// listed carries a slim object through a list, whose items must be runtime.Objects with metadata.
type listed[Slim any] struct{ slim Slim }

func (*listed[Slim]) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (l *listed[Slim]) DeepCopyObject() runtime.Object { return l }

func (l *listed[Slim]) GetObjectMeta() metav1.Object {
	metadata, _ := meta.Accessor(l.slim)
	return metadata
}

// Paged lists a page at a time, and keeps only what trim makes of each item. It leaves the events of the watch as they are.
func Paged[Whole runtime.Object](whole cache.ListerWatcher, trim func(Whole) runtime.Object) cache.ListerWatcher {
	from := cache.ToListerWatcherWithContext(whole)
	return &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			w, err := from.WatchWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			return drained{w}, nil
		},
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) { return list(ctx, from, trim) },
	}
}

// list asks for the newest version, since the API server ignores the page size for any other.
func list[Whole runtime.Object](ctx context.Context, from cache.ListerWithContext, trim func(Whole) runtime.Object) (runtime.Object, error) {
	all := &internalversion.List{}
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := from.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		// Each item is copied, or a pointer into one would keep the whole page.
		err = meta.EachListItemWithAlloc(page, func(object runtime.Object) error {
			whole, _ := object.(Whole)
			all.Items = append(all.Items, trim(whole))
			return nil
		})
		position, _ := page.(metav1.ListInterface)
		all.ResourceVersion, options.Continue = position.GetResourceVersion(), position.GetContinue()
		if err != nil || options.Continue == "" {
			return all, err
		}
		options.Limit = max(options.Limit, ptr.Deref(position.GetRemainingItemCount(), 0)/maxPages)
	}
}

// drained takes the events that nobody will read. controller-runtime passes watches of metadata through watch.Filter,
// whose goroutine would wait for ever to deliver one: a leak with every restart of the API server.
type drained struct{ watch.Interface }

func (w drained) Stop() {
	w.Interface.Stop()
	go func() {
		for range w.ResultChan() { //nolint:revive // The events are to be dropped.
		}
	}()
}
