package triage

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/requeue"
)

// Report is what the operator publishes of one namespace.
type Report struct {
	// Watched has the troubles that each PodWatch selects and that are due for it, in the order of the evidence.
	Watched [][]*Trouble
	// Stuck are the troubles that are due under the operator's own threshold.
	Stuck []*Trouble
	// Due are those that are due under any threshold, and Young the others. Both have seen the rules of all PodWatches.
	Due, Young []*Trouble
	// Excess are due too, but are left out of Due, which has at most MaxGroups groups.
	Excess []*Trouble
	// Loops is for the next report.
	Loops Loops
	// Next is when time alone would change the report, or zero.
	Next time.Time
}

// Loops has when each pod's crash loop was first seen to have begun. Diagnosis can only estimate that, anew for each
// restart, and a later estimate would make a stuck pod young again.
type Loops map[types.UID]time.Time

// Report takes the loops of the last one, or nil if there was none.
func (e *Evidence) Report(stuckFor time.Duration, loops Loops) Report {
	if loops == nil {
		loops = e.storedLoops()
	}
	troubles := slices.DeleteFunc(e.Troubles(), func(t *Trouble) bool { return t.Replaced })
	report, timer := Report{Loops: Loops{}}, requeue.Timer{Now: e.Now}
	for _, t := range troubles {
		if t.Subject == nil || !t.Restarted() {
			continue
		}
		if since, known := loops[t.Subject.UID]; known && since.Before(t.Since.Time) {
			t.Since, t.NotBefore = metav1.NewTime(since), time.Time{}
		}
		report.Loops[t.Subject.UID] = t.Since.Time
	}
	Sort(troubles)

	anyDue := sets.New[*Trouble]()
	due := func(troubles []*Trouble, stuckFor time.Duration, rules func(*Trouble) []diagnose.Rule) (stuck []*Trouble) {
		for _, plain := range troubles {
			t := plain.With(rules(plain), nil)
			timer.RequeueAt(t.Until)
			timer.RequeueAt(t.Due(stuckFor))
			if !t.Due(stuckFor).After(e.Now) {
				stuck = append(stuck, t)
				anyDue.Insert(plain)
			}
		}
		return stuck
	}
	for _, w := range e.Watches {
		selected := slices.DeleteFunc(slices.Clone(troubles), func(t *Trouble) bool { return !w.Selects(t) })
		report.Watched = append(report.Watched, due(selected, w.StuckFor, func(*Trouble) []diagnose.Rule { return w.Rules }))
	}
	report.Stuck = due(troubles, stuckFor, e.Watches.Rules)
	for _, t := range troubles {
		if ruled := t.With(e.Watches.Rules(t), nil); anyDue.Has(t) {
			report.Due = append(report.Due, ruled)
		} else {
			report.Young = append(report.Young, ruled)
		}
	}
	report.Due, report.Excess = withinLimit(report.Due)
	report.Next = timer.Next
	return report
}

// MaxGroups bounds the search for roots and what is kept of it. Each bare pod is a group, and there may be many thousands.
const MaxGroups = 500

// withinLimit prefers workloads to bare pods, and then the oldest troubles. It keeps the order.
func withinLimit(due []*Trouble) (within, excess []*Trouble) {
	kept := sets.New[GroupKey]()
	for _, bare := range []bool{false, true} {
		for _, t := range due {
			if len(kept) < MaxGroups && (t.Owner == "") == bare {
				kept.Insert(Group{t}.Key())
			}
		}
	}
	for _, t := range due {
		if kept.Has(Group{t}.Key()) {
			within = append(within, t)
		} else {
			excess = append(excess, t)
		}
	}
	return within, excess
}

// storedLoops recovers what an earlier leader knew.
func (e *Evidence) storedLoops() Loops {
	stored, loops := map[string]metav1.Time{}, Loops{}
	for _, w := range e.Watches {
		for _, stuck := range w.Object.Status.Pods {
			stored[stuck.Name] = stuck.Since
		}
	}
	for _, pod := range e.Pods {
		if since, listed := stored[pod.Name]; listed && !since.Before(&pod.CreationTimestamp) {
			loops[pod.UID] = since.Time
		}
	}
	return loops
}
