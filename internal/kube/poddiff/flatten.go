package poddiff

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/kube/mask"
)

// object is a JSON object.
type object = map[string]any

func toJSON(pod *corev1.Pod) object {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	utilruntime.Must(err)
	return converted
}

// flat is a pod by path.
type flat struct {
	leaves map[string]leaf
	// branches has the objects that have fields.
	branches sets.Set[string]
	// orders has the keys of each list's items.
	orders map[string][]string
}

// A leaf is a plain value, a list of those, or an object without fields. Whether it is secret depends on its parent.
type leaf struct {
	parent object
	key    string
}

// userKeyed are the fields whose keys users choose. They may hold dots, so they go in brackets.
var userKeyed = sets.New("labels", "annotations", "nodeSelector", "matchLabels")

func flatten(pod *corev1.Pod) flat {
	f := flat{leaves: map[string]leaf{}, branches: sets.New[string](), orders: map[string][]string{}}
	whole := toJSON(pod)
	metadata, _ := whole["metadata"].(object)
	f.add("metadata.labels", metadata, "labels")
	f.add("metadata.annotations", metadata, "annotations")
	f.add("spec", whole, "spec")
	return f
}

func (f flat) add(path string, parent object, key string) {
	switch value := parent[key].(type) {
	case nil:
	case object:
		// Every container is encoded with resources, set or not.
		if len(value) > 0 || key != "resources" {
			f.addObject(path, key, value, "")
		}
	default:
		items := itemsOf(key, value)
		if items == nil {
			f.leaves[path] = leaf{parent, key}
		}
		for _, item := range items {
			f.orders[path] = append(f.orders[path], item.key)
			f.addObject(itemPath(path, item.key), "", item.fields, item.keyField)
		}
	}
}

// addObject leaves out the field that the path has already.
func (f flat) addObject(path, name string, fields object, except string) {
	for key := range fields {
		if key != except {
			f.branches.Insert(path)
			f.add(fieldPath(path, name, key), fields, key)
		}
	}
	if !f.branches.Has(path) {
		f.leaves[path] = leaf{}
	}
}

func fieldPath(path, name, key string) string {
	if userKeyed.Has(name) {
		return itemPath(path, key)
	}
	return path + "." + key
}

func itemPath(list, key string) string { return list + "[" + key + "]" }

// An item is an object in a list. Its key is its position if nothing else identifies it.
type item struct {
	key, keyField string
	fields        object
}

// keyFields says what identifies the items of the lists that do not go by name. The first that is set counts.
var keyFields = map[string][]string{
	"volumeMounts":              {"mountPath"},
	"ports":                     {"containerPort"},
	"envFrom":                   {"configMapRef.name", "secretRef.name"},
	"tolerations":               {"key"},
	"hostAliases":               {"ip"},
	"readinessGates":            {"conditionType"},
	"topologySpreadConstraints": {"topologyKey"},
}

// itemsOf returns nil for all but a list of objects.
func itemsOf(name string, value any) (items []item) {
	list, _ := value.([]any)
	seen := map[string]int{}
	for i, element := range list {
		fields, isObject := element.(object)
		if !isObject {
			return nil
		}
		next := item{key: fmt.Sprint(i), fields: fields}
		for _, field := range append(keyFields[name], "name") {
			if key, set, _ := unstructured.NestedFieldNoCopy(fields, strings.Split(field, ".")...); set {
				next.key, next.keyField = fmt.Sprint(key), field
				break
			}
		}
		seen[next.key]++
		if n := seen[next.key]; n > 1 {
			next.key += fmt.Sprint("#", n)
		}
		items = append(items, next)
	}
	return items
}

// fills reports whether the pod has fields where the other has an object without any. Those fields are then the change.
func (f flat) fills(path string, other leaf) bool { return other.isEmpty() && f.branches.Has(path) }

func (l leaf) isEmpty() bool { return l.parent == nil }

func (l leaf) equal(other leaf) bool {
	return reflect.DeepEqual(l.parent[l.key], other.parent[other.key])
}

// numbered matches the marks of mask.Objects, whose numbers mean nothing outside one object.
var numbered = regexp.MustCompile(regexp.QuoteMeta(mask.Mark) + `\d+`)

// masked looks only at the fields that say what the value is, because masking a whole pod is slow.
func (l leaf) masked() string {
	if l.isEmpty() {
		return "{}"
	}
	near := object{}
	for _, key := range []string{l.key, "name", "command", "args"} {
		if value, set := l.parent[key]; set && (key == l.key || key == "name" || l.key == "command" || l.key == "args") {
			near[key] = runtime.DeepCopyJSONValue(value)
		}
	}
	new(mask.Objects).Mask(near)
	return numbered.ReplaceAllString(encode(near[l.key]), mask.Mark)
}

func encode[T any](value T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	utilruntime.Must(encoder.Encode(value))
	return strings.TrimSpace(out.String())
}
