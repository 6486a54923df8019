package convert

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

type printed struct {
	object *unstructured.Unstructured
	from   manifest.Position
}

type identity struct{ kind, namespace, name string }

// emit adds a converted object. Objects of two foreign kinds may have had the same name.
func (c *conversion) emit(kind schema.GroupVersionKind, object scheme.Object) error {
	id := identity{kind.Kind, object.GetNamespace(), object.GetName()}
	if other := c.sources[id]; other != nil && id.name != "" && other.GroupVersionKind().GroupKind() != c.source.GroupVersionKind().GroupKind() {
		id.name += "-" + strings.ToLower(c.source.Kind)
		object.SetName(id.name)
		c.note("named %s, because %s becomes a %s too", id.name, other.Describe(), kind.Kind)
	}
	c.sources[id] = c.source
	c.Converted++
	object.GetObjectKind().SetGroupVersionKind(kind)
	encoded, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return c.add(kind, encoded)
}

func (c *conversion) passThrough() error {
	if c.OnlyConverted {
		return nil
	}
	return c.add(c.source.GroupVersionKind(), c.source.JSON)
}

// add leaves out what the API server wrote.
func (c *conversion) add(kind schema.GroupVersionKind, encoded []byte) error {
	object := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(encoded, &object.Object); err != nil {
		return fmt.Errorf("%s: %w", c.source.Position, err)
	}
	object.SetGroupVersionKind(kind)
	delete(object.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if annotations, found, _ := unstructured.NestedMap(object.Object, "metadata", "annotations"); found && len(annotations) == 0 {
		object.SetAnnotations(nil)
	}
	id := identity{kind.GroupKind().String(), object.GetNamespace(), object.GetName()}
	if earlier, twice := c.printed[id]; twice && id.name != "" && !reflect.DeepEqual(earlier.object, object) {
		c.lose("metadata.name", fmt.Sprintf("%s gives another %s with this name, and the one that is applied last wins; keep one", earlier.from, kind.Kind))
	}
	c.Objects, c.printed[id] = append(c.Objects, object), printed{object, c.source.Position}
	return nil
}
