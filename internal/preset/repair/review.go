package repair

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset"
)

const (
	// ActionTimeout bounds the requests for one step, so that one workload does not hold up the others.
	ActionTimeout = 20 * time.Second
	// landing is the time after which an action that was recorded and cannot be seen is known not to have happened.
	landing = ActionTimeout + 10*time.Second
	// rolloutPoll is for the end of a rollout, which need not come with a change to any pod.
	rolloutPoll = 5 * time.Second
)

// Review brings a record up to date with what came of its action. It takes the presets near the workload, which must
// have its Progress if the record is RollingOut. keep is false once the record has served its purpose.
func (l Limits) Review(r Record, w *Workload, presets []*preset.Preset, now time.Time) (reviewed Record, keep bool, next time.Time) {
	timer := requeue.Timer{Now: now}
	r.Halts = missedAgain(r, w)
	if r.Removed != "" && len(r.Halts) == 0 {
		end := endOfRemoval(r, w, presets)
		timer.RequeueAt(end)
		if !end.After(now) {
			r.Removed = ""
		}
	}
	if r.RollingOut() {
		r.Rollout = l.reviewRollout(r.Rollout, w.Progress, now)
	}
	if r.RollingOut() {
		poll := rolloutPoll
		if now.Sub(r.Rollout.Started) > waitLimit {
			poll = time.Minute
		}
		timer.RequeueAfter(poll)
		timer.RequeueAt(r.Rollout.Settling.Add(l.SettleFor))
	}
	if len(r.Halts) > 0 || r.Removed != "" || r.RollingOut() || (r.Rollout.Done && len(w.OutOfDate) > 0) {
		return r, true, timer.Next
	}
	// Counting may take a while to find that a replacement's stamp is not the whole truth.
	expiry := r.Acted.Add(max(l.OwnerInterval, landing))
	timer.RequeueAt(expiry)
	return r, expiry.After(now), timer.Next
}

// missedAgain finds the presets that were promised to a replacement and that it lacks. A halt lasts as long as that
// pod does, or until the preset's content changes.
func missedAgain(r Record, w *Workload) map[preset.ID]string {
	promised, halts := preset.ParseStamp(r.Promised), map[preset.ID]string{}
	for _, pod := range w.OutOfDate {
		for _, v := range pod.Verdicts {
			if id := v.Preset.ID; pod.CreationTimestamp.After(r.Newest) && promised.Has(v.Preset) {
				// The least one, so that the ledger does not change with the order of the pods.
				message := haltMessage(pod.Name, id, r.resumesAt().IsZero())
				halts[id] = min(message, cmp.Or(halts[id], message))
			}
		}
	}
	return halts
}

// endOfRemoval returns when the next pod may go, as far as the last removal is concerned.
func endOfRemoval(r Record, w *Workload, presets []*preset.Preset) time.Time {
	if slices.ContainsFunc(w.Pods, func(pod *kubepod.Pod) bool { return pod.UID == r.Removed }) {
		// The removal failed, or the leader died before it.
		return r.Acted.Add(landing)
	}
	promised := preset.ParseStamp(r.Promised)
	replacements := slices.DeleteFunc(slices.Clone(w.Pods), func(pod *kubepod.Pod) bool { return !pod.CreationTimestamp.After(r.Newest) })
	if len(replacements) == 0 || slices.ContainsFunc(replacements, func(pod *kubepod.Pod) bool {
		stamp := preset.ReadStamp(pod.Annotations)
		return slices.ContainsFunc(presets, func(p *preset.Preset) bool {
			if !promised.Has(p) {
				p = p.LastGood()
			}
			return promised.Has(p) && !p.IsNothing() && p.MatchesLabels(pod.Labels) && !stamp.Has(p)
		})
	}) {
		return r.Acted.Add(waitLimit)
	}
	return time.Time{}
}

func (l Limits) reviewRollout(r Rollout, progress *Progress, now time.Time) Rollout {
	switch {
	case progress.Err != nil:
		r.Done = errors.Is(progress.Err, owner.ErrGone)
		return r
	case progress.generation == r.Generation:
		// The change failed, or the leader died before it. Making it twice would do no harm.
		return Rollout{}
	case progress.updating || !progress.available:
		r.Settling = time.Time{}
	case r.Settling.IsZero():
		// A container without a readiness probe is ready until the moment that it crashes.
		r.Settling = now.UTC()
	}
	settled := !r.Settling.IsZero() && now.Sub(r.Settling) >= l.SettleFor
	// A workload that was unwell before may stay so for reasons of its own.
	hopeless := !r.WasAvailable && now.Sub(r.Started) > waitLimit
	r.Done = settled || (hopeless && !progress.updating)
	return r
}
