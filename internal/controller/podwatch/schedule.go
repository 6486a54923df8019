package podwatch

import (
	"cmp"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

const (
	// searchFloor is the least time between two searches for the roots of a namespace.
	searchFloor = 10 * time.Second
	// searchAgain is for troubles that stay as they are. A root can change though no pod does.
	searchAgain = time.Minute
	// patience is how long a report waits for roots when other namespaces take up all searches.
	patience = 30 * time.Second
	// maxSearches at once leaves the other workers to the reports that need none.
	maxSearches, workers = 2, 4
)

// A search is the last one for the roots of a namespace. It is zero before this leader has looked.
type search struct {
	roots tenant.Roots
	// known means that the roots are this leader's word, even if there are none.
	known bool
	// ended is when it did, and whole when the last one did that could read all that it wanted.
	ended, whole time.Time
	// troubles are those that it was for.
	troubles troubleSet
	// postponed is since when the next one has been waiting for its turn, or zero.
	postponed time.Time
}

// A troubleSet stays the same through the restarts of a crash loop.
type troubleSet map[triage.GroupKey]sets.Set[types.UID]

func troubleSetOf(troubles []*triage.Trouble) troubleSet {
	set := troubleSet{}
	for _, group := range triage.Groups(troubles) {
		pods := sets.New[types.UID]()
		for _, t := range group {
			if t.Subject != nil {
				pods.Insert(t.Subject.UID)
			}
		}
		set[group.Key()] = pods
	}
	return set
}

func (s troubleSet) has(group triage.Group) bool {
	_, has := s[group.Key()]
	return has
}

// next returns when to search again, and whether that is because the troubles have changed.
func (s search) next(troubles troubleSet) (at time.Time, changed bool) {
	if !maps.EqualFunc(s.troubles, troubles, sets.Set[types.UID].Equal) {
		return s.ended.Add(searchFloor), true
	}
	return s.ended.Add(searchAgain), false
}

// awaits reports whether what is said of some troubles should wait, since their first search is about to come.
func (s search) awaits(group triage.Group, now time.Time) bool {
	return !s.covers(group) && (s.postponed.IsZero() || now.Sub(s.postponed) < patience)
}

// covers reports whether it was for some troubles.
func (s search) covers(group triage.Group) bool { return s.troubles.has(group) }

// An outcome says how far a search could read.
type outcome int

const (
	readAll outcome = iota
	readSome
	timedOut
	// overtaken means that a stuck pod had gone by the time that it was read.
	overtaken
)

// after returns what to keep of a search that has just ended. One that an error has hindered may take a symptom for the
// root, so for a while the earlier roots of the same troubles are better.
func (s search) after(roots tenant.Roots, how outcome, troubles troubleSet, now time.Time) search {
	const keepEarlier = 5 * time.Minute
	_, changed := s.next(troubles)
	next, fresh := search{roots: roots, known: true, ended: now, whole: s.whole, troubles: troubles}, now.Sub(s.whole) < keepEarlier
	switch {
	case how == overtaken:
		next = s
		next.ended, next.postponed = now, cmp.Or(s.postponed, now)
	case how == readAll:
		next.whole = now
	case fresh && (how == timedOut || !changed):
		next.roots = s.roots
	case how == timedOut:
		next.roots = nil
	}
	return next
}

// turns counts the searches under way.
type turns struct {
	mu    sync.Mutex
	taken int
}

// take never waits. The last turn is kept for troubles that have changed.
func (t *turns) take(changed bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.taken == maxSearches || (!changed && t.taken == maxSearches-1) {
		return false
	}
	t.taken++
	return true
}

func (t *turns) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken--
}
