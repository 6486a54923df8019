package triage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Group is the troubles of one workload that have one cause. It is never empty.
type Group []*Trouble

// GroupKey is what the troubles of a group share.
type GroupKey struct {
	Workload corev1.ObjectReference
	Cause    diagnose.Cause
}

// Key returns what the troubles share.
func (g Group) Key() GroupKey { return GroupKey{g[0].Workload(), g[0].Cause} }

// Groups keeps the order of the troubles, within each group and among their first ones.
func Groups(troubles []*Trouble) []Group {
	return GroupBy(troubles, func(t *Trouble) GroupKey { return Group{t}.Key() })
}

// GroupBy is Groups with a key of the caller's.
func GroupBy[K comparable](troubles []*Trouble, keyOf func(*Trouble) K) []Group {
	var groups []Group
	index := map[K]int{}
	for _, t := range troubles {
		key := keyOf(t)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], t)
	}
	return groups
}

// Example returns the first that has a log, or else the first.
func (g Group) Example() *Trouble {
	return g[max(0, slices.IndexFunc(g, func(t *Trouble) bool { return len(t.Log) > 0 }))]
}

// Some names the first few different values.
func (g Group) Some(limit int, value func(*Trouble) string) string {
	var values []string
	for _, group := range GroupBy(g, value) {
		if v := value(group[0]); v != "" {
			values = append(values, v)
		}
	}
	return text.Some(values, limit)
}
