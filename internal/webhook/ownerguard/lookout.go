package ownerguard

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Lookout looks owners up. What the operator may not read is unknown, and no fault.
type Lookout struct {
	cached    map[schema.GroupVersionKind]toolscache.Store
	live      client.Reader
	discovery discovery.ServerResourcesInterface

	mu    sync.Mutex
	kinds ownership.Kinds
	asked time.Time
}

// kindsLast is as long as the garbage collector itself goes by what it has discovered.
const kindsLast = 30 * time.Second

// unwatched are the other common owners. One of them is found only if the reference has its name.
var unwatched = []schema.GroupVersionKind{
	corev1.SchemeGroupVersion.WithKind("Pod"), corev1.SchemeGroupVersion.WithKind("Service"), corev1.SchemeGroupVersion.WithKind("ConfigMap"),
}

// NewLookout takes the cache of workloads.
func NewLookout(ctx context.Context, cached cache.Informers, live client.Reader, from discovery.ServerResourcesInterface) (*Lookout, error) {
	l := &Lookout{cached: map[schema.GroupVersionKind]toolscache.Store{}, live: live, discovery: from}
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

func (l *Lookout) links(ctx context.Context, child *ownership.Object) (ownership.Links, error) {
	arrived := time.Now()
	kinds, err := l.kindsSince(arrived.Add(-kindsLast))
	// A kind may have been defined a moment ago.
	if err == nil && slices.ContainsFunc(child.Owners, func(ref metav1.OwnerReference) bool {
		_, err := kinds.Resolve(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
		return err != nil
	}) {
		kinds, err = l.kindsSince(arrived)
	}
	if err != nil {
		return nil, err
	}
	world := ownership.World{Kinds: kinds, Get: owners.Getter(ctx, l.live)}
	world.Holder = func(ref metav1.OwnerReference) *ownership.Object {
		if holder := l.cachedHolder(ref); holder != nil {
			return holder
		}
		// The cache may be behind, too.
		for _, kind := range slices.Concat(unwatched, owners.Watched) {
			if found, err := world.Get(ownership.Kind{GroupVersionKind: kind}, child.Namespace, ref.Name); err == nil && found.UID == ref.UID {
				return found
			}
		}
		return nil
	}
	return world.Links(child), nil
}

func (l *Lookout) kindsSince(t time.Time) (ownership.Kinds, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now(); l.asked.Before(t) {
		kinds, _, err := owners.Discover(l.discovery)
		if err != nil {
			return kinds, err
		}
		l.kinds, l.asked = kinds, now
	}
	return l.kinds, nil
}

// cachedHolder is asked only about faulty references. An index for those few would add a third to each workload's memory.
func (l *Lookout) cachedHolder(ref metav1.OwnerReference) *ownership.Object {
	for kind, store := range l.cached {
		for _, object := range store.List() {
			if workload, ok := object.(*metav1.PartialObjectMetadata); ok && workload.UID == ref.UID {
				return ownership.ObjectOf(kind, workload)
			}
		}
	}
	return nil
}
