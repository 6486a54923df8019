package owners

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Getter reads objects one by one, for an ownership.World.
func Getter(ctx context.Context, from client.Reader) func(kind ownership.Kind, namespace, name string) (*ownership.Object, error) {
	return func(kind ownership.Kind, namespace, name string) (*ownership.Object, error) {
		object := Metadata(kind.GroupVersionKind)
		if err := from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); apierrors.IsNotFound(err) {
			return nil, owner.ErrGone
		} else if err != nil {
			return nil, err
		}
		if object.UID == "" {
			return nil, errors.New("it was saved without its UID")
		}
		return ownership.ObjectOf(kind.GroupVersionKind, object), nil
	}
}

// ReadStatus fetches an object.
func ReadStatus(ctx context.Context, from client.Reader, kind schema.GroupVersionKind, key client.ObjectKey) (s workload.Status, err error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := from.Get(ctx, key, object); err != nil {
		return s, err
	}
	return workload.StatusOf(object), nil
}
