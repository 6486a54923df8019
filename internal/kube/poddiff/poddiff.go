// Package poddiff says how two pods differ, field by field. It walks their JSON, so it needs no word of a new field.
package poddiff

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Change is a field with its values, in which credentials are masked. Both may therefore read the same.
type Change struct {
	// Path names the items of a list by what identifies them, as in spec.containers[app].env[A].value.
	Path string `json:"path"`
	// Before and After are JSON. One is empty where the field is not set.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Between returns the changes to the labels, the annotations and the spec, by path. A list whose items change places
// is a change too, with their names for its values.
func Between(before, after *corev1.Pod) []Change {
	old, now := flatten(before), flatten(after)
	var changes []Change
	for path, is := range now.leaves {
		switch was, set := old.leaves[path]; {
		case !set && !old.fills(path, is):
			changes = append(changes, Change{Path: path, After: is.masked()})
		case set && !was.equal(is):
			changes = append(changes, Change{Path: path, Before: was.masked(), After: is.masked()})
		}
	}
	for path, was := range old.leaves {
		if _, set := now.leaves[path]; !set && !now.fills(path, was) {
			changes = append(changes, Change{Path: path, Before: was.masked()})
		}
	}
	for path, is := range now.orders {
		was := old.orders[path]
		if a, b := shared(was, is), shared(is, was); !slices.Equal(a, b) {
			changes = append(changes, Change{Path: path, Before: encode(a), After: encode(b)})
		}
	}
	return sorted(changes)
}

func shared(keys, with []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !slices.Contains(with, key) })
}

func sorted(changes []Change) []Change {
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// Generalize writes a change that all of a spec's own containers share once, for containers[*], and likewise for its
// init containers. Pods that change alike then have the same changes, whatever their containers are called.
func Generalize(changes []Change, own *corev1.PodSpec) []Change {
	left := map[Change]bool{}
	for _, c := range changes {
		left[c] = true
	}
	for list, containers := range map[string][]corev1.Container{"spec.containers": own.Containers, "spec.initContainers": own.InitContainers} {
		if len(containers) == 0 {
			continue
		}
		for _, c := range changes {
			field, ofFirst := strings.CutPrefix(c.Path, itemPath(list, containers[0].Name))
			in := func(name string) Change { return Change{itemPath(list, name) + field, c.Before, c.After} }
			if !ofFirst || slices.ContainsFunc(containers, func(other corev1.Container) bool { return !left[in(other.Name)] }) {
				continue
			}
			for _, container := range containers {
				delete(left, in(container.Name))
			}
			left[in("*")] = true
		}
	}
	return sorted(slices.Collect(maps.Keys(left)))
}
