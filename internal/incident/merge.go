package incident

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// joinAffects keeps the order, and lists each workload once.
func joinAffects(first, second []v1.AffectedWorkload) []v1.AffectedWorkload {
	joined, index := make([]v1.AffectedWorkload, 0, len(first)), map[[2]string]int{}
	for _, a := range slices.Concat(first, second) {
		if at, listed := index[keyOf(a)]; listed {
			joined[at].Pods = max(joined[at].Pods, a.Pods)
		} else {
			index[keyOf(a)], joined = len(joined), append(joined, a)
		}
	}
	return joined
}

func keyOf(a v1.AffectedWorkload) [2]string { return [2]string{a.Namespace, a.Object} }

// merge makes one of the sightings with one ID. The words are those of the job that has halted, or else of the surest search.
func merge(sightings []Sighting) []Sighting {
	sightings = slices.Clone(sightings)
	last := map[bool]int{true: 1}
	slices.SortStableFunc(sightings, func(a, b Sighting) int {
		// The names of the certainties happen to sort from most to least.
		return cmp.Or(cmp.Compare(a.ID, b.ID), last[a.Type == Root]-last[b.Type == Root], cmp.Compare(a.Wait, b.Wait), cmp.Compare(a.Certainty, b.Certainty))
	})
	var merged []Sighting
	for _, s := range sightings {
		if len(merged) == 0 || merged[len(merged)-1].ID != s.ID {
			merged = append(merged, s)
			continue
		}
		into := &merged[len(merged)-1]
		into.Affects, into.Aftermath = joinAffects(into.Affects, s.Affects), into.Aftermath && s.Aftermath
		if s.Severity == Critical {
			into.Severity = Critical
		}
	}
	for i := range merged {
		if s := &merged[i]; s.Type == Root {
			s.Workload = s.nearestWorkload()
		}
	}
	return merged
}

// nearestWorkload returns the one whose team is to fix a root. A Node's root has none.
func (i *Incident) nearestWorkload() string {
	kind, _, _ := strings.Cut(i.Object, "/")
	if slices.ContainsFunc(workload.BuiltIn, func(k schema.GroupVersionKind) bool { return k.Kind == kind }) {
		return i.Object
	}
	if at := slices.IndexFunc(i.Affects, func(a v1.AffectedWorkload) bool { return a.Namespace == i.Namespace }); at >= 0 {
		return i.Affects[at].Object
	}
	return ""
}
