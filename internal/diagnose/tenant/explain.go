package tenant

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Explanation joins the troubles of a report to roots that may have been found for an earlier one.
type Explanation struct {
	// ranks has the place of each root among all.
	ranks map[*Root]int
	// byPod is not by cause, which each PodWatch's rules may give another name.
	byPod map[podKey]Roots
}

type podKey struct{ owner, pod string }

func keyOf(t *triage.Trouble) podKey { return podKey{t.Owner, t.Pod} }

// Explain takes the troubles that are due. A pod has the roots of those of its workload that failed as it does.
func (rs Roots) Explain(due []*triage.Trouble) Explanation {
	e, byGroup := Explanation{ranks: map[*Root]int{}, byPod: map[podKey]Roots{}}, map[triage.GroupKey]Roots{}
	for rank, r := range rs {
		e.ranks[r] = rank
		for _, key := range r.groups {
			byGroup[key] = append(byGroup[key], r)
		}
	}
	for _, t := range due {
		e.byPod[keyOf(t)] = byGroup[triage.Group{t}.Key()]
	}
	return e
}

// Of returns the roots of some troubles.
func (e Explanation) Of(troubles ...*triage.Trouble) Roots {
	wanted := map[*Root]bool{}
	for _, t := range troubles {
		for _, r := range e.byPod[keyOf(t)] {
			wanted[r] = true
		}
	}
	return slices.SortedFunc(maps.Keys(wanted), func(a, b *Root) int { return e.ranks[a] - e.ranks[b] })
}

// Correct returns troubles with the causes and advice that podsteward why gives them. It copies those that it may change.
func (e Explanation) Correct(troubles []*triage.Trouble) []*triage.Trouble {
	corrected := slices.Clone(troubles)
	for i, t := range troubles {
		if len(e.byPod[keyOf(t)]) == 0 {
			continue
		}
		corrected[i] = new(*t)
		corrected[i].Finding = new(*t.Finding)
		for _, r := range e.byPod[keyOf(t)] {
			own := r.Root
			own.Explains = corrected[i : i+1]
			if r.Withheld {
				own.Message = "the root is " + r.headline()
			}
			root.Correct([]*root.Root{&own})
		}
	}
	return corrected
}

// Status returns that of a PodWatch, given the troubles that it selects and that are due.
func (e Explanation) Status(w *triage.Watch, stuck []*triage.Trouble, now time.Time) v1.PodWatchStatus {
	status := w.Status(e.Correct(stuck), now)
	status.Roots = Roots(first(e.Of(stuck...), v1.MaxRoots)).Stored()
	return status
}

// Note returns the words of an Event about corrected troubles, and what tells it apart from the workload's others.
func (e Explanation) Note(group triage.Group) (note, key string) {
	cause, roots := string(group[0].Cause), e.Of(group...)
	if len(roots) == 0 {
		return cause + ": " + group.Summary(), cause
	}
	const maxHeadline, maxMessage, maxFix = 200, 200, 300
	r := roots[0]
	about := " Root: " + text.Abridge(r.headline(), maxHeadline)
	if r.Message != "" && r.Message != group[0].Message {
		about += ": " + text.Abridge(strings.TrimSuffix(r.Message, "."), maxMessage)
	}
	about += ". Fix: " + text.Abridge(r.Fix, maxFix)
	symptom := cause + ": " + strings.TrimSuffix(group.Summary(), ".") + "."
	return text.Abridge(symptom, text.MaxMessage-len(about)) + about, fmt.Sprint(cause, " ", r.Cause, " ", r.Namespace, " ", r.Object)
}

// headline has only what any namespace may know.
func (r *Root) headline() string {
	headline := fmt.Sprintf("%s on %s", r.Cause, printable(r.Object))
	if r.Namespace != "" {
		headline += " in namespace " + printable(r.Namespace)
	}
	if r.Certainty == root.Possible {
		return "possibly " + headline
	}
	return headline
}
