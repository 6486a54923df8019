package incident

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/requeue"
)

const (
	// gather lets the other namespaces that suffer from a root be counted before it is told.
	gather = 2 * time.Second
	// While others fail too, a root waits so long from its first workload's threshold. That has room for one more search.
	gatherMore = 11 * time.Second
	// maxPastAffects is how many workloads that no longer suffer an incident remembers.
	maxPastAffects = 500
)

// View is what is wrong now.
type View struct {
	// Sightings are those of the jobs, and Reports those of stuck pods, by namespace.
	Sightings []Sighting
	Reports   map[string]Report
	// Pending reports whether a namespace has yet to be looked at.
	Pending func(namespace string) bool
}

func (v View) health(a v1.AffectedWorkload) Health {
	if v.Pending(a.Namespace) {
		return InDoubt
	}
	return v.Reports[a.Namespace].Unwell[a.Object]
}

// Policy is the admin's.
type Policy struct {
	// ResolveAfter is how long an incident must be quiet to end.
	ResolveAfter time.Duration
	LogLines     bool
}

// Plan is what to do after a step.
type Plan struct {
	// Open has the sightings that are due. Give each its labels, and pass it to Ledger.Add.
	Open []Sighting
	// Next is when time alone would change something, or zero.
	Next time.Time
}

type step struct {
	*Ledger
	View
	Policy
	requeue.Timer
	seen map[string]Sighting
	// explained has the workloads that some open incident is seen to affect.
	explained map[[2]string]bool
	// recovering has those that keep an incident open though they no longer lead to its root.
	recovering map[[2]string]bool
	// stillWell is the next step's wellSince.
	stillWell map[victim]time.Time
}

// A victim is a workload that an incident has affected.
type victim struct {
	incident string
	workload [2]string
}

// Next brings the open incidents up to date, ends those that are over, and says which to open.
func (l *Ledger) Next(view View, policy Policy, now time.Time) Plan {
	all := slices.Clone(view.Sightings)
	for _, namespace := range slices.Sorted(maps.Keys(view.Reports)) {
		all = append(all, view.Reports[namespace].Sightings...)
	}
	s := &step{
		Ledger: l, View: view, Policy: policy, Timer: requeue.Timer{Now: now},
		seen: map[string]Sighting{}, explained: map[[2]string]bool{}, recovering: map[[2]string]bool{}, stillWell: map[victim]time.Time{},
	}
	for _, one := range l.withinLimits(merge(all)) {
		if !policy.LogLines {
			one.Details = one.withoutLogs()
		}
		s.seen[one.ID] = one
		// A node that says nothing only hides what else is wrong with its pods.
		explains := l.Open[one.ID] != nil && one.Type == Root && one.Cause != string(root.KubeletDown)
		for _, a := range one.Affects {
			s.explained[keyOf(a)] = s.explained[keyOf(a)] || explains
		}
	}
	for _, id := range slices.Sorted(maps.Keys(l.Open)) {
		s.follow(l.Open[id])
	}
	l.wellSince = s.stillWell
	return Plan{Open: s.due(), Next: s.Timer.Next}
}

// follow keeps an incident open while it is seen, and then while the workloads that it broke have not recovered. After
// their database is back, thirty crash loops would otherwise each be a root until their next restart.
func (s *step) follow(open *Incident) {
	seen, isSeen := s.seen[open.ID]
	if seen.Silenced {
		s.end(open, Silenced)
		return
	}
	if isSeen {
		s.update(open, seen)
	}
	health, handedOver := Failing, false
	if !isSeen || seen.Type == Root {
		health, handedOver = s.victims(open, seen)
	}
	if seen.Severity == Critical && open.Severity != Critical {
		open.Severity = Critical
		s.tell(open, Escalated, s.Now)
	}

	if health == Failing {
		delete(s.quietSince, open.ID)
		return
	}
	s.quietSince[open.ID] = cmp.Or(s.quietSince[open.ID], s.Now)
	switch end := s.quietSince[open.ID].Add(s.ResolveAfter); {
	case end.After(s.Now), health == InDoubt:
		s.RequeueAt(end)
	case handedOver:
		s.end(open, Superseded)
	default:
		s.end(open, Resolved)
	}
}

func (s *step) update(open *Incident, seen Sighting) {
	affects := joinAffects(open.Affects, seen.Affects)
	// Bare pods may come and go under ever new names.
	if len(affects) > len(seen.Affects)+maxPastAffects {
		affects = seen.Affects
	}
	s.dirty = s.dirty || len(affects) != len(open.Affects)
	open.Details, open.Affects = seen.Details, affects
}

// victims returns the worst health among the workloads that are still an incident's concern, and whether some have
// gone over to another.
func (s *step) victims(open *Incident, seen Sighting) (worst Health, handedOver bool) {
	if open.Type == Check || open.Type == Rollout {
		return Well, false
	}
	own := map[[2]string]bool{}
	for _, a := range seen.Affects {
		own[keyOf(a)], worst = true, InDoubt
	}
	for _, a := range open.Affects {
		key, health := victim{open.ID, keyOf(a)}, s.health(a)
		switch since := s.wellSince[key]; {
		case own[keyOf(a)]:
			worst = max(worst, health)
		case !since.IsZero() && s.Now.Sub(since) > s.ResolveAfter:
			// It has recovered, so a new trouble is its own.
			s.stillWell[key] = since
		case s.explained[keyOf(a)]:
			handedOver = true
		case health == Well:
			s.stillWell[key], s.recovering[keyOf(a)] = cmp.Or(since, s.Now), true
		default:
			worst, s.recovering[keyOf(a)] = max(worst, health), true
		}
	}
	return worst, handedOver
}

func (s *step) end(open *Incident, how Status) {
	s.tell(open, how, cmp.Or(s.quietSince[open.ID], s.Now))
	delete(s.Open, open.ID)
	delete(s.quietSince, open.ID)
}

// due returns the sightings that have lasted long enough.
func (s *step) due() (due []Sighting) {
	firstSeen, stuckSince, spreading := map[string]time.Time{}, map[[2]string]time.Time{}, false
	for namespace, report := range s.Reports {
		spreading = spreading || report.Spreading
		for name := range report.Stuck {
			key := [2]string{namespace, name}
			stuckSince[key] = cmp.Or(s.stuckSince[key], s.Now)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.seen)) {
		one := s.seen[id]
		if s.Open[id] != nil || one.Silenced {
			continue
		}
		wait := max(one.Wait, gather)
		if one.Aftermath && !slices.ContainsFunc(one.Affects, func(a v1.AffectedWorkload) bool { return !s.recovering[keyOf(a)] }) {
			wait = backOff
		}
		firstSeen[id] = cmp.Or(s.firstSeen[id], s.Now)
		at, since := firstSeen[id].Add(wait), firstSeen[id]
		for _, a := range one.Affects {
			since = slices.MinFunc([]time.Time{since, cmp.Or(stuckSince[keyOf(a)], since)}, time.Time.Compare)
		}
		if spreading && one.Type == Root {
			at = slices.MaxFunc([]time.Time{at, since.Add(gatherMore)}, time.Time.Compare)
		}
		if at.After(s.Now) {
			s.RequeueAt(at)
		} else {
			due = append(due, one)
		}
	}
	s.firstSeen, s.stuckSince = firstSeen, stuckSince
	return due
}

// Add opens an incident.
func (l *Ledger) Add(i Incident, now time.Time) {
	i.Since = now.UTC().Truncate(time.Second)
	l.Open[i.ID] = &i
	l.tell(&i, Firing, now)
}
