// Package owners reads owners from a cluster, as metadata wherever that is enough.
package owners

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Watched lists the kinds of owner that the operator keeps in its cache. It may not be allowed to watch any others.
var Watched = workload.BuiltIn

// Metadata returns an empty object through which a kind is read as metadata.
func Metadata(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

const (
	// RememberFor spares the API server a read for every pod of an owner that is not watched.
	RememberFor   = 10 * time.Second
	maxRemembered = 4096
)

// Reader reads ancestors.
type Reader struct {
	cached, live client.Reader
	recent       *cache.LRUExpireCache
}

// NewReader returns a reader that asks the API server for what the cache lacks. The cache may be nil.
func NewReader(cached, live client.Reader) *Reader {
	return &Reader{cached: cached, live: live, recent: cache.NewLRUExpireCache(maxRemembered)}
}

// Of returns the ancestors of an object.
func (r *Reader) Of(ctx context.Context, object *metav1.ObjectMeta) owner.Ancestors {
	return owner.Trace(object.OwnerReferences, func(ref metav1.OwnerReference) (*metav1.ObjectMeta, error) {
		return r.read(ctx, ownerKey{
			kind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind),
			name: types.NamespacedName{Namespace: object.Namespace, Name: ref.Name},
			uid:  ref.UID,
		})
	})
}

type ownerKey struct {
	kind schema.GroupVersionKind
	name types.NamespacedName
	uid  types.UID
}

type answer struct {
	owner *metav1.ObjectMeta
	err   error
}

func (r *Reader) read(ctx context.Context, key ownerKey) (*metav1.ObjectMeta, error) {
	if r.cached != nil && slices.Contains(Watched, key.kind) {
		// A miss proves nothing: a ReplicaSet's pods often arrive before the ReplicaSet has reached the cache.
		if parent, err := get(ctx, r.cached, key); err == nil {
			return parent, nil
		}
	}
	if remembered, ok := r.recent.Get(key); ok {
		if a, ok := remembered.(answer); ok {
			return a.owner, a.err
		}
	}
	parent, err := get(ctx, r.live, key)
	if !errors.Is(err, owner.ErrUnavailable) {
		r.recent.Add(key, answer{parent, err}, RememberFor)
	}
	return parent, err
}

var errForbidden = errors.New("reading that kind is forbidden; the operator needs it in a ClusterRole labelled podsteward.io/aggregate-to-owners=true")

func get(ctx context.Context, from client.Reader, key ownerKey) (*metav1.ObjectMeta, error) {
	parent := Metadata(key.kind)
	switch err := from.Get(ctx, key.name, parent); {
	case apierrors.IsNotFound(err), err == nil && key.uid != "" && parent.UID != key.uid:
		return nil, owner.ErrGone
	case apierrors.IsForbidden(err):
		return nil, errForbidden
	case meta.IsNoMatchError(err):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", owner.ErrUnavailable, err)
	}
	return &metav1.ObjectMeta{Labels: parent.Labels, OwnerReferences: parent.OwnerReferences}, nil
}
