package poddiff

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Undo returns a copy of a pod without what was added between two others. An item of a list goes by its key, since the
// API server fills in its defaults, unless keep holds for its path. Any other field goes only if it has the same value.
func Undo(pod, before, after *corev1.Pod, keep func(path string) bool) *corev1.Pod {
	fields, undone := toJSON(pod), &corev1.Pod{}
	was, is := toJSON(before), toJSON(after)
	for _, part := range []string{"metadata", "spec"} {
		undoField(part, part, fields, was[part], is[part], keep)
	}
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, undone))
	return undone
}

func undoField(path, key string, parent object, before, after any, keep func(string) bool) {
	have, isObject := parent[key].(object)
	switch items := itemsOf(key, parent[key]); {
	case reflect.DeepEqual(before, after):
	case isObject:
		undoFields(path, key, have, before, after, keep)
		if len(have) == 0 && before == nil {
			delete(parent, key)
		}
	case items != nil:
		var left []any
		was, is := itemsOf(key, before), itemsOf(key, after)
		for _, one := range items {
			at, old, now := itemPath(path, one.key), find(was, one.key), find(is, one.key)
			if old != nil && now != nil {
				undoFields(at, "", one.fields, old, now, keep)
			}
			// A position says nothing of whose an item is.
			added := old == nil && now != nil && (one.keyField != "" || reflect.DeepEqual(one.fields, now))
			if !added || keep(at) {
				left = append(left, one.fields)
			}
		}
		parent[key] = left
	case before == nil && reflect.DeepEqual(parent[key], after):
		delete(parent, key)
	}
}

func undoFields(path, name string, have object, before, after any, keep func(string) bool) {
	was, _ := before.(object)
	is, _ := after.(object)
	for key := range is {
		undoField(fieldPath(path, name, key), key, have, was[key], is[key], keep)
	}
}

func find(items []item, key string) object {
	if at := slices.IndexFunc(items, func(one item) bool { return one.key == key }); at >= 0 {
		return items[at].fields
	}
	return nil
}
