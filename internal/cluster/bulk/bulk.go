// Package bulk answers many small requests for a kind from one list of it. A request takes the API server as long as
// some twenty objects of a list do.
package bulk

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsteward/podsteward/internal/cluster/list"
)

// maxBytes is the most that is kept of one kind.
const maxBytes = 16 << 20

// Reader is for one command. It asks the API server for whatever it does not have: another kind, a kind that is too
// large or may not be listed, and an object that is newer than the list.
type Reader struct {
	client.Reader
	shelves map[schema.GroupVersionKind]*shelf
}

// A shelf has the objects of a kind, encoded, which takes a fraction of the memory.
type shelf struct {
	filled chan struct{}
	whole  bool
	byKey  map[client.ObjectKey][]byte
	// in has those of each namespace, and all under "".
	in map[string][][]byte
}

// message is an object of a built-in kind.
type message interface {
	client.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// New reads nothing yet.
func New(live client.Reader) *Reader {
	return &Reader{Reader: live, shelves: map[schema.GroupVersionKind]*shelf{}}
}

// Prefetch starts to list built-in kinds in all namespaces. It must not be called while a request is under way.
func (r *Reader) Prefetch(ctx context.Context, kinds ...schema.GroupVersionKind) {
	for _, kind := range kinds {
		s := &shelf{filled: make(chan struct{}), byKey: map[client.ObjectKey][]byte{}, in: map[string][][]byte{}}
		r.shelves[kind] = s
		go func() {
			defer close(s.filled)
			// Whoever asks for the kind meets the same error, and reports it.
			s.whole = s.fill(ctx, r.Reader, kind) == nil
		}()
	}
}

func blank[T runtime.Object](kind schema.GroupVersionKind) T {
	object, _ := clientgoscheme.Scheme.New(kind) // Prefetch takes only kinds that it has.
	typed, _ := object.(T)
	return typed
}

func (s *shelf) fill(ctx context.Context, from client.Reader, kind schema.GroupVersionKind) error {
	size := 0
	return list.Each(ctx, from, blank[client.ObjectList](kind.GroupVersion().WithKind(kind.Kind+"List")), func(object message) error {
		encoded, err := object.Marshal()
		if size += len(encoded); err != nil || size > maxBytes {
			return errors.Join(err, errors.New("the kind is too large to keep"))
		}
		s.byKey[client.ObjectKeyFromObject(object)] = encoded
		for _, namespace := range slices.Compact([]string{"", object.GetNamespace()}) {
			s.in[namespace] = append(s.in[namespace], encoded)
		}
		return nil
	})
}

// shelfFor waits until the kind has been listed. It returns an empty shelf for one that was not asked for.
func (r *Reader) shelfFor(kind schema.GroupVersionKind) *shelf {
	s := r.shelves[kind]
	if s == nil {
		return &shelf{}
	}
	<-s.filled
	return s
}

// Get implements client.Reader.
func (r *Reader) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	kind, _ := apiutil.GVKForObject(into, clientgoscheme.Scheme) // One of ours has no shelf.
	encoded := r.shelfFor(kind).byKey[key]
	if encoded == nil {
		return r.Reader.Get(ctx, key, into, options...)
	}
	// Every kind has its metadata first, so PartialObjectMetadata can read any.
	if typed, ok := into.(message); ok {
		return typed.Unmarshal(encoded)
	}
	typed := blank[message](kind)
	if err := typed.Unmarshal(encoded); err != nil {
		return err
	}
	return clientgoscheme.Scheme.Convert(typed, into, kind.GroupVersion())
}

// List implements client.Reader.
func (r *Reader) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	asked := (&client.ListOptions{}).ApplyOptions(options)
	kind, _ := apiutil.GVKForObject(into, clientgoscheme.Scheme)
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	_, isPartial := into.(*metav1.PartialObjectMetadataList)
	_, isLoose := into.(runtime.Unstructured)
	if isPartial || isLoose || asked.LabelSelector != nil || asked.FieldSelector != nil || !r.shelfFor(kind).whole {
		return r.Reader.List(ctx, into, options...)
	}
	first, _ := strconv.Atoi(asked.Continue) // It is empty at first, and then our own.
	page := r.shelves[kind].in[asked.Namespace][first:]
	if limit := int(asked.Limit); limit > 0 && limit < len(page) {
		page = page[:limit]
		into.SetContinue(strconv.Itoa(first + limit))
	}
	items := make([]runtime.Object, len(page))
	for i, encoded := range page {
		item := blank[message](kind)
		if err := item.Unmarshal(encoded); err != nil {
			return err
		}
		items[i] = item
	}
	return meta.SetList(into, items)
}
