package owners

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type memo struct {
	client.Reader
	seen map[memoKey]memoEntry
}

type memoKey struct {
	kind schema.GroupVersionKind
	name client.ObjectKey
}

type memoEntry struct {
	metadata metav1.ObjectMeta
	err      error
}

// NewMemo returns a reader that reads the metadata of each namespace and owner once, however many pods it has. It is
// for one command, on one goroutine.
func NewMemo(reader client.Reader) client.Reader {
	return &memo{Reader: reader, seen: map[memoKey]memoEntry{}}
}

func (m *memo) Get(ctx context.Context, name client.ObjectKey, into client.Object, options ...client.GetOption) error {
	object, ok := into.(*metav1.PartialObjectMetadata)
	if !ok {
		return m.Reader.Get(ctx, name, into, options...)
	}
	key := memoKey{object.GroupVersionKind(), name}
	if _, seen := m.seen[key]; !seen {
		err := m.Reader.Get(ctx, name, object, options...)
		object.Annotations, object.ManagedFields = nil, nil
		m.seen[key] = memoEntry{object.ObjectMeta, err}
	}
	object.ObjectMeta = m.seen[key].metadata
	return m.seen[key].err
}
