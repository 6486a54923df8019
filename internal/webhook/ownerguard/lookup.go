package ownerguard

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/podsteward/podsteward/internal/cluster/kinds"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Lookup finds owners. What the operator may not read is unknown, and no fault.
type Lookup struct {
	cached map[schema.GroupVersionKind]toolscache.Store
	kinds  *kinds.Cache
	clock  clock.PassiveClock
}

// kindsLast is as long as the garbage collector itself goes by what it has discovered.
const kindsLast = 30 * time.Second

// unwatched are the other common owners. One of them is found only if the reference has its name.
var unwatched = []schema.GroupVersionKind{
	corev1.SchemeGroupVersion.WithKind("Pod"), corev1.SchemeGroupVersion.WithKind("Service"), corev1.SchemeGroupVersion.WithKind("ConfigMap"),
}

// NewLookup takes the cache of workloads.
func NewLookup(ctx context.Context, cached cache.Informers, served *kinds.Cache, clock clock.PassiveClock) (*Lookup, error) {
	l := &Lookup{cached: map[schema.GroupVersionKind]toolscache.Store{}, kinds: served, clock: clock}
	for _, kind := range owners.Watched {
		informer, err := cached.GetInformer(ctx, owners.Metadata(kind))
		if err != nil {
			return nil, err
		}
		shared, ok := informer.(toolscache.SharedInformer)
		if !ok {
			return nil, fmt.Errorf("the cache of %ss has no store", kind.Kind)
		}
		l.cached[kind] = shared.GetStore()
	}
	return l, nil
}

// links admits good references by the kinds as they were last discovered, so only a faulty one can wait for discovery.
func (l *Lookup) links(ctx context.Context, child *ownership.Object) (ownership.Links, error) {
	arrived := l.clock.Now()
	known, err := l.kinds.Since(ctx, time.Time{})
	if err != nil {
		return nil, err
	}
	links, since := l.follow(ctx, known, child), time.Time{}
	for _, link := range links {
		if _, err := known.Kinds.Resolve(schema.FromAPIVersionAndKind(link.Ref.APIVersion, link.Ref.Kind)); err != nil {
			// The kind may have been defined a moment ago.
			since = arrived
			break
		} else if link.Fault != "" {
			since = arrived.Add(-kindsLast)
		}
	}
	if !known.Taken.Before(since) {
		return links, nil
	}
	if known, err = l.kinds.Since(ctx, since); err != nil {
		return nil, err
	}
	return l.follow(ctx, known, child), nil
}

func (l *Lookup) follow(ctx context.Context, served *kinds.Snapshot, child *ownership.Object) ownership.Links {
	world := ownership.World{Kinds: served.Kinds, Get: owners.Getter(ctx, served)}
	world.Holder = func(ref metav1.OwnerReference) *ownership.Object {
		if holder := l.cachedHolder(ref); holder != nil {
			return holder
		}
		// The cache may be stale, too.
		for _, kind := range slices.Concat(unwatched, owners.Watched) {
			if found, err := world.Get(ownership.Kind{GroupVersionKind: kind}, child.Namespace, ref.Name); err == nil && found.UID == ref.UID {
				return found
			}
		}
		return nil
	}
	return world.Links(child)
}

// cachedHolder is asked only about faulty references. An index for those few would add a third to each workload's memory.
func (l *Lookup) cachedHolder(ref metav1.OwnerReference) *ownership.Object {
	for kind, store := range l.cached {
		for _, object := range store.List() {
			if workload, ok := object.(*metav1.PartialObjectMetadata); ok && workload.UID == ref.UID {
				return ownership.ObjectOf(kind, workload)
			}
		}
	}
	return nil
}
