package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"
)

// Position is a line of a file, or without a line some other place.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an error that starts with the position.
func (p Position) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Object is one Kubernetes object. An item has the position of its list, or in a long YAML list its own.
type Object struct {
	Position Position
	metav1.PartialObjectMetadata
	JSON []byte
}

// Describe returns Kind/name.
func (o *Object) Describe() string {
	if o.Name == "" && o.GenerateName != "" {
		return o.Kind + "/" + o.GenerateName + "*"
	}
	return o.Kind + "/" + o.Name
}

// Errorf returns an error that starts with the object's position and name.
func (o *Object) Errorf(format string, args ...any) error {
	return o.Position.Errorf("%s: %w", o.Describe(), fmt.Errorf(format, args...))
}

var (
	errNotAnObject = errors.New("this is not a Kubernetes object")
	// kubectl writes a List's kind last.
	errCutShort = errors.New("it has the items of a List, but not its kind; was it cut short?")
)

// Append appends the objects of a valid JSON value.
func Append(objects []Object, position Position, value []byte) ([]Object, error) {
	err := Visitor{Object: func(object *Object) { objects = append(objects, *object) }}.value(document{position, value}, nil)
	return objects, err
}

// A Visitor is told what a file holds. Only Object is required.
type Visitor struct {
	Object func(*Object)
	// EndOfList follows the items of a list. The kind is empty if neither the list nor ItemKind says what they are.
	EndOfList func(itemKind schema.GroupKind)
	// ItemKind is assumed where neither an item nor its list has a kind, as when a file's name says what it holds.
	ItemKind schema.GroupVersionKind
}

// itemKind returns what a list says of its items, or else what is assumed.
func (visit Visitor) itemKind(list *metav1.TypeMeta) schema.GroupVersionKind {
	kind := schema.FromAPIVersionAndKind(list.APIVersion, strings.TrimSuffix(list.Kind, "List"))
	if kind.Kind == "" && (kind.Group == "" || kind.Group == visit.ItemKind.Group) {
		return visit.ItemKind
	}
	return kind
}

// isList takes a mapping that has items.
func (visit Visitor) isList(mapping metav1.TypeMeta) bool {
	return strings.HasSuffix(mapping.Kind, "List") || mapping == metav1.TypeMeta{} && !visit.ItemKind.Empty()
}

// part is a json.RawMessage without the copy, which Lists within Lists would make at every level.
type part []byte

func (p *part) UnmarshalJSON(value []byte) error {
	*p = value
	return nil
}

// value visits a JSON value: nothing for null, and the items of a list. Those of a typed list, such as a PodList from
// the API, do not repeat their kind.
func (visit Visitor) value(d document, list *metav1.TypeMeta) error {
	var head struct {
		metav1.PartialObjectMetadata
		Items part `json:"items"`
	}
	d.text = bytes.TrimSpace(d.text)
	switch {
	case string(d.text) == "null", string(d.text) == "{}":
		return nil
	case depth(d.text) > MaxDepth:
		return d.Errorf("%w", errTooDeep)
	case d.text[0] == '[' && list == nil:
		return visit.items(d, &metav1.TypeMeta{})
	case d.text[0] != '{':
		return d.Errorf("%w: expected a mapping with apiVersion and kind", errNotAnObject)
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(d.text, &head); err != nil {
		return d.Errorf("%w", explainDecoding(err))
	}
	if list != nil && head.APIVersion == "" {
		// Only a name tells an object from whatever else a file of that name may list.
		kind := visit.itemKind(list)
		if head.Kind == kind.Kind || head.Kind == "" && (head.Name != "" || list.Kind == kind.Kind+"List") {
			head.SetGroupVersionKind(kind)
		}
	}
	switch {
	case head.Items != nil && visit.isList(head.TypeMeta):
		return visit.items(document{d.Position, head.Items}, &head.TypeMeta)
	case head.Kind == "" && head.APIVersion != "" && head.Items != nil:
		return d.Errorf("%w", errCutShort)
	case head.Kind == "":
		return d.Errorf("%w: it has no kind", errNotAnObject)
	case head.APIVersion == "":
		return d.Errorf("the %s has no apiVersion", head.Kind)
	case head.GroupVersionKind().Version == "":
		return d.Errorf("the %s has the apiVersion %.80q, which must be VERSION or GROUP/VERSION", head.Kind, head.APIVersion)
	}
	visit.Object(&Object{Position: d.Position, PartialObjectMetadata: head.PartialObjectMetadata, JSON: d.text})
	return nil
}

func (visit Visitor) items(array document, list *metav1.TypeMeta) error {
	var items []part
	if json.Unmarshal(array.text, &items) != nil {
		return array.Errorf("items must be a list")
	}
	for i, item := range items {
		if err := visit.value(document{array.Position, item}, list); err != nil {
			return inItem(err, i+1)
		}
	}
	if visit.EndOfList != nil {
		visit.EndOfList(visit.itemKind(list).GroupKind())
	}
	return nil
}

func inItem(err error, number int) error { return fmt.Errorf("%w (item %d of the list)", err, number) }
