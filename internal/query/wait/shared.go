package wait

import (
	"context"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsteward/podsteward/internal/cluster/list"
)

// sharedLists is a reader for one look at many workloads of one namespace. It lists each kind once, so the requests do
// not grow with the workloads. It knows label selectors only.
type sharedLists struct {
	live      client.Reader
	namespace string
	scheme    *runtime.Scheme
	kinds     map[schema.GroupVersionKind][]client.Object
}

func (s *sharedLists) all(ctx context.Context, like runtime.Object) (schema.GroupVersionKind, []client.Object, error) {
	kind, err := apiutil.GVKForObject(like, s.scheme)
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	if objects, listed := s.kinds[kind]; listed || err != nil {
		return kind, objects, err
	}
	typed, err := s.scheme.New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err != nil {
		return kind, nil, err
	}
	blank, _ := typed.(client.ObjectList)
	var objects []client.Object
	err = list.Each(ctx, s.live, blank, func(object client.Object) error {
		objects = append(objects, object)
		return nil
	}, client.InNamespace(s.namespace))
	if err == nil {
		s.kinds[kind] = objects
	}
	return kind, objects, err
}

// Get implements client.Reader.
func (s *sharedLists) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind, objects, err := s.all(ctx, into)
	if err != nil {
		return err
	}
	object := byName(objects, key.Name)
	if object == nil {
		return apierrors.NewNotFound(schema.GroupResource{Group: kind.Group, Resource: kind.Kind}, key.Name)
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(object.DeepCopyObject()).Elem())
	return nil
}

// List implements client.Reader.
func (s *sharedLists) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	_, objects, err := s.all(ctx, into)
	if err != nil {
		return err
	}
	selector := new(client.ListOptions).ApplyOptions(options).LabelSelector
	var selected []runtime.Object
	for _, object := range objects {
		if selector == nil || selector.Matches(labels.Set(object.GetLabels())) {
			selected = append(selected, object.DeepCopyObject())
		}
	}
	return meta.SetList(into, selected)
}

func byName(objects []client.Object, name string) client.Object {
	if at := slices.IndexFunc(objects, func(object client.Object) bool { return object.GetName() == name }); at >= 0 {
		return objects[at]
	}
	return nil
}

// listedOwners is a reader for diagnosis, which asks for the metadata of each troubled pod's owners. It answers from the
// lists where it can.
type listedOwners struct {
	client.Reader
	lists *sharedLists
}

// Get implements client.Reader.
func (l listedOwners) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if partial, isPartial := into.(*metav1.PartialObjectMetadata); isPartial && key.Namespace == l.lists.namespace {
		if object := byName(l.lists.kinds[partial.GroupVersionKind()], key.Name); object != nil {
			meta.AsPartialObjectMetadata(object).ObjectMeta.DeepCopyInto(&partial.ObjectMeta)
			return nil
		}
	}
	return l.Reader.Get(ctx, key, into, options...)
}
