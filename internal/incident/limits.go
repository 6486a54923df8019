package incident

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// No namespace can take up all the room.
const maxOpen, maxOpenInNamespace = 1000, 100

// withinLimits puts one sighting in place of those that a namespace, or the cluster, has no room for. The critical ones get it first.
func (l *Ledger) withinLimits(all []Sighting) (kept []Sighting) {
	total, taken, left := len(l.Open), map[string]int{}, map[string]int{}
	for _, open := range l.Open {
		taken[open.Namespace]++
	}
	slices.SortStableFunc(all, func(a, b Sighting) int { return cmp.Compare(a.Severity, b.Severity) })
	for _, s := range all {
		switch {
		case l.Open[s.ID] != nil || s.Silenced:
			kept = append(kept, s)
		case taken[s.Namespace] >= maxOpenInNamespace:
			left[s.Namespace]++
		case total >= maxOpen:
			left[""]++
		default:
			kept, total, taken[s.Namespace] = append(kept, s), total+1, taken[s.Namespace]+1
		}
	}
	for namespace, n := range left {
		object := "Namespace/" + namespace
		if namespace == "" {
			object = "Cluster"
		}
		kept = append(kept, sighting(Overflow, TooManyIncidents, namespace, object, Details{
			Message: fmt.Sprintf("%d more are not told, because at most %d incidents are open in a namespace, and %d in all", n, maxOpenInNamespace, maxOpen),
			Fix:     "look for what they have in common", Command: "podsteward status" + in(namespace),
		}))
	}
	return kept
}

// tooManyStuck stands for the troubles whose roots are not sought.
func tooManyStuck(namespace string, n int) Sighting {
	return sighting(Overflow, TooManyStuck, namespace, "Namespace/"+namespace, Details{
		Message: fmt.Sprintf("%d more pods are stuck whose roots are not known, because those are sought for at most %d workloads and bare pods in a namespace", n, triage.MaxGroups),
		Fix:     "look for what they have in common", Command: "podsteward why" + in(namespace),
	})
}
