// Package dump lets saved objects be read as if they were a cluster's.
package dump

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsteward/podsteward/internal/kube/manifest"
)

// ErrNotSaved is not NotFound: an object that a dump lacks may well exist.
var ErrNotSaved = errors.New("it is not in the files")

// Dump is a client.Reader. It pages like a cluster, and knows nothing of versions or field selectors.
type Dump struct {
	scheme *runtime.Scheme
	byKind map[schema.GroupKind][]*manifest.Object
	byKey  map[key]*manifest.Object
}

type key struct {
	kind schema.GroupKind
	name client.ObjectKey
}

// New takes the later of two objects with one name, since dumps often overlap.
func New(objects []manifest.Object, scheme *runtime.Scheme) *Dump {
	d := &Dump{scheme: scheme, byKind: map[schema.GroupKind][]*manifest.Object{}, byKey: map[key]*manifest.Object{}}
	for i := range slices.Backward(objects) {
		object := &objects[i]
		k := key{object.GroupVersionKind().GroupKind(), client.ObjectKeyFromObject(object)}
		// Events that were cut down by hand may have no names, or all the same one.
		if d.byKey[k] == nil || k.kind.Kind == "Event" {
			d.byKey[k], d.byKind[k.kind] = object, append(d.byKind[k.kind], object)
		}
	}
	for _, objects := range d.byKind {
		slices.Reverse(objects)
	}
	return d
}

// Get implements client.Reader.
func (d *Dump) Get(_ context.Context, name client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind, err := apiutil.GVKForObject(into, d.scheme)
	if err != nil {
		return err
	}
	object := d.byKey[key{kind.GroupKind(), name}]
	if object == nil {
		return ErrNotSaved
	}
	return decode(object, into)
}

// List implements client.Reader.
func (d *Dump) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	kind, err := apiutil.GVKForObject(into, d.scheme)
	if err != nil {
		return err
	}
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	o := (&client.ListOptions{}).ApplyOptions(options)
	objects := d.byKind[kind.GroupKind()]
	next, _ := strconv.Atoi(o.Continue)
	var items []runtime.Object
	for ; next < len(objects) && (o.Limit == 0 || int64(len(items)) < o.Limit); next++ {
		object := objects[next]
		if (o.Namespace != "" && o.Namespace != object.Namespace) || (o.LabelSelector != nil && !o.LabelSelector.Matches(labels.Set(object.Labels))) {
			continue
		}
		var item runtime.Object = &metav1.PartialObjectMetadata{}
		if _, partial := into.(*metav1.PartialObjectMetadataList); !partial {
			item, err = d.scheme.New(kind)
		}
		if err == nil {
			err = decode(object, item)
		}
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	if into.SetContinue(""); next < len(objects) {
		into.SetContinue(strconv.Itoa(next))
	}
	return meta.SetList(into, items)
}

func decode(object *manifest.Object, into runtime.Object) error {
	if partial, ok := into.(*metav1.PartialObjectMetadata); ok {
		object.DeepCopyInto(partial)
		return nil
	}
	if loose, ok := into.(*unstructured.Unstructured); ok {
		return json.Unmarshal(object.JSON, &loose.Object)
	}
	return object.Decode(into)
}
