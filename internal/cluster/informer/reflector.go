package informer

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Store is what a reflector keeps up to date.
type Store[Slim any] interface {
	Put(Slim)
	Delete(Slim)
	Replace([]Slim)
}

// NewReflector is New for a kind of which there are so many that an informer's keys, indexes and queues would count.
func NewReflector[Whole runtime.Object, Slim any](from cache.ListerWatcher, blank Whole, slim func(Whole) Slim, into Store[Slim]) *cache.Reflector {
	return cache.NewReflector(Paged(from, slimmer[Whole, Slim](slim).list), blank, reflected[Whole, Slim]{slim, into}, 0)
}

// reflected is a cache.TransformingStore.
type reflected[Whole runtime.Object, Slim any] struct {
	slim slimmer[Whole, Slim]
	into Store[Slim]
}

func (r reflected[Whole, Slim]) Transformer() cache.TransformFunc { return r.slim.transform }

func (r reflected[Whole, Slim]) Add(object any) error { return r.Update(object) }

func (r reflected[Whole, Slim]) Update(object any) error {
	r.into.Put(r.slim.of(object))
	return nil
}

func (r reflected[Whole, Slim]) Delete(object any) error {
	r.into.Delete(r.slim.of(object))
	return nil
}

func (r reflected[Whole, Slim]) Replace(objects []any, _ string) error {
	all := make([]Slim, len(objects))
	for i, object := range objects {
		all[i] = r.slim.of(object)
	}
	r.into.Replace(all)
	return nil
}

func (reflected[Whole, Slim]) Resync() error { return nil }
