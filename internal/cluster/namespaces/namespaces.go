// Package namespaces reads namespaces, as metadata alone.
package namespaces

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
)

// Metadata returns an empty object through which a namespace is read or watched.
func Metadata() *metav1.PartialObjectMetadata {
	return owners.Metadata(corev1.SchemeGroupVersion.WithKind("Namespace"))
}

// Reader asks the API server for what the cache lacks. The cache may be nil.
type Reader struct{ Cached, Live client.Reader }

// Labels returns the labels of a namespace.
func (r Reader) Labels(ctx context.Context, name string) (labels.Set, error) {
	namespace, key := Metadata(), client.ObjectKey{Name: name}
	// A namespace's first pod can arrive before the namespace has reached the cache.
	if r.Cached != nil {
		if err := r.Cached.Get(ctx, key, namespace); err == nil {
			return namespace.Labels, nil
		}
	}
	if err := r.Live.Get(ctx, key, namespace); err != nil {
		return nil, fmt.Errorf("reading namespace %s: %w", name, err)
	}
	return namespace.Labels, nil
}
