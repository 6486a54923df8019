package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// Object is one Kubernetes object. The position of a list's item is that of the list.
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

var errNotAnObject = errors.New("this is not a Kubernetes object")

// Append appends the objects of a valid JSON value.
func Append(objects []Object, position Position, value []byte) ([]Object, error) {
	if err := checkDepth(position, value); err != nil {
		return nil, err
	}
	return appendObjects(objects, position, value, nil)
}

// appendObjects appends a JSON value: nothing for null, and the items of a list. Those of a typed list, such as a
// PodList from the API, do not repeat their kind.
func appendObjects(objects []Object, position Position, value []byte, list *metav1.TypeMeta) ([]Object, error) {
	var head struct {
		metav1.PartialObjectMetadata
		Items json.RawMessage `json:"items"`
	}
	switch value = bytes.TrimSpace(value); {
	case string(value) == "null", string(value) == "{}":
		return objects, nil
	case value[0] == '[' && list == nil:
		return appendItems(objects, position, value, &metav1.TypeMeta{})
	case value[0] != '{':
		return nil, position.Errorf("%w: expected a mapping with apiVersion and kind", errNotAnObject)
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(value, &head); err != nil {
		return nil, position.Errorf("%w", explainDecoding(err))
	}
	if list != nil && head.TypeMeta == (metav1.TypeMeta{}) {
		head.APIVersion, head.Kind = list.APIVersion, strings.TrimSuffix(list.Kind, "List")
	}
	switch {
	case strings.HasSuffix(head.Kind, "List") && head.Items != nil:
		return appendItems(objects, position, head.Items, &head.TypeMeta)
	case head.Kind == "":
		return nil, position.Errorf("%w: it has no kind", errNotAnObject)
	case head.APIVersion == "":
		return nil, position.Errorf("the %s has no apiVersion", head.Kind)
	}
	return append(objects, Object{Position: position, PartialObjectMetadata: head.PartialObjectMetadata, JSON: value}), nil
}

func appendItems(objects []Object, position Position, array []byte, list *metav1.TypeMeta) ([]Object, error) {
	var items []json.RawMessage
	err := json.Unmarshal(array, &items)
	if err != nil {
		return nil, position.Errorf("items must be a list")
	}
	for i, item := range items {
		if objects, err = appendObjects(objects, position, item, list); err != nil {
			return nil, fmt.Errorf("%w (item %d of the list)", err, i+1)
		}
	}
	return objects, nil
}
