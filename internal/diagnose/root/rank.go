package root

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// rank merges the roots that are one, and puts first what most deserves a look.
func (w *world) rank(found []*Root) []*Root {
	type identity struct {
		cause  Cause
		detail string
		on     Object
	}
	roots, index := []*Root{}, map[identity]*Root{}
	for _, r := range found {
		if r == nil || r == dismissed {
			continue
		}
		id := identity{cmp.Or(r.symptom, r.Cause), r.Detail, Object{Kind: r.On.Kind, Namespace: r.On.Namespace, Name: r.On.Name}}
		if index[id] == nil {
			index[id] = r.with()
			roots = append(roots, index[id])
		} else {
			index[id].absorb(r)
		}
	}
	for _, r := range roots {
		r.Affects = nearestFirst(r.Affects)
		r.Explains = distinct(r.Explains)
	}
	slices.SortStableFunc(roots, compare)
	for i, r := range roots {
		// Each of these may take a request.
		const mostDated = 50
		// The removal of a key leaves no time in the managed fields, so an earlier write would be taken for it.
		switch {
		case i >= mostDated, r.Change != Change{}, r.Cause == KeyMissing && strings.HasPrefix(r.Field, "data."):
		case r.Cause == ScaledToZero:
			// So does kubectl scale to zero, which leaves the field to no manager.
			r.Change = w.lastWrite(r.On, `"f:replicas"`)
		default:
			r.Change = w.lastChange(r.On)
		}
		r.finish(w.Now)
	}
	return roots
}

func (r *Root) absorb(other *Root) {
	if other.symptom != "" {
		r.Cause, r.symptom, r.vague = other.Cause, other.symptom, false
	}
	r.Certainty = min(r.Certainty, other.Certainty)
	r.Evidence = distinct(slices.Concat(r.Evidence, other.Evidence))
	r.Affects = slices.Concat(r.Affects, other.Affects)
	r.Explains = slices.Concat(r.Explains, other.Explains)
}

func distinct[T comparable](items []T) []T {
	seen := sets.New[T]()
	var kept []T
	for _, item := range items {
		if !seen.Has(item) {
			seen, kept = seen.Insert(item), append(kept, item)
		}
	}
	return kept
}

// nearestFirst lists each workload once.
func nearestFirst(affected []Affected) []Affected {
	affected = slices.Clone(affected)
	slices.SortStableFunc(affected, func(a, b Affected) int { return a.distance - b.distance })
	once, index := []Affected{}, map[[2]string]int{}
	for _, a := range affected {
		key := [2]string{a.Namespace, a.Object}
		if _, seen := index[key]; !seen {
			index[key], once = len(once), append(once, a)
		}
		once[index[key]].Pods = max(once[index[key]].Pods, a.Pods)
	}
	return once
}

// compare puts a guess last; then what has no victim, and a lone symptom that nothing explains; and otherwise goes by
// the harm done.
func compare(a, b *Root) int {
	last := func(holds func(*Root) bool) int {
		switch {
		case holds(a) == holds(b):
			return 0
		case holds(a):
			return 1
		}
		return -1
	}
	return cmp.Or(
		last(func(r *Root) bool { return r.Certainty == Possible }),
		last(func(r *Root) bool { return r.Pods() == 0 && len(r.Explains) == 0 }),
		last(func(r *Root) bool { return r.vague && len(r.Affects) < 2 }),
		last(func(r *Root) bool { return len(r.Explains) == 0 }),
		len(b.Affects)-len(a.Affects),
		b.Pods()-a.Pods(),
		cmp.Compare(a.Certainty, b.Certainty),
		cmp.Compare(a.On.Namespace, b.On.Namespace),
		cmp.Compare(a.On.String(), b.On.String()),
	)
}

// Pods counts those that the root affects.
func (r *Root) Pods() (pods int) {
	for _, a := range r.Affects {
		pods += a.Pods
	}
	return pods
}

// A root is read by a person, and several must fit in a status.
const (
	maxMessage       = 600
	maxFix           = 500
	maxEvidenceLine  = 420
	maxEvidence      = 1900
	maxEvidenceLines = 7
)

// finish makes the texts fit to be shown and stored.
func (r *Root) finish(now time.Time) {
	r.Namespace, r.Object, r.Changed = r.On.Namespace, text.Printable(r.On.String()), r.Change.ago(now)
	r.Message, r.Fix, r.Field, r.Detail = display(r.Message, maxMessage), display(r.Fix, maxFix), display(r.Field, 200), display(r.Detail, 100)
	// Some roots only repeat what Kubernetes says.
	if r.Message == "" {
		r.Message = display(r.On.phrase()+" is in trouble, and Kubernetes gives no message", maxMessage)
	}
	var evidence []string
	room := maxEvidence
	for _, line := range distinct(r.Evidence) {
		line = display(line, maxEvidenceLine)
		if line != "" && encodedLength(line) <= room && len(evidence) < maxEvidenceLines {
			evidence, room = append(evidence, line), room-encodedLength(line)
		}
	}
	r.Evidence = evidence
}

func display(words string, limit int) string {
	whole := text.Printable(mask.Text(strings.Join(strings.Fields(words), " ")))
	shown := text.Abridge(whole, limit)
	for size := limit; encodedLength(shown) > limit+limit/8; {
		size -= size / 4
		shown = text.Abridge(whole, size)
	}
	return shown
}

// encodedLength is a text's length in JSON, where a < takes six bytes.
func encodedLength(words string) int {
	encoded, _ := json.Marshal(words) // A string always encodes.
	return len(encoded)
}
