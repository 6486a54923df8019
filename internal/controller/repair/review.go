package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

const (
	// landing is the time after which an action that was recorded and cannot be seen is known not to have happened.
	landing = attemptTimeout + 10*time.Second
	// rolloutPoll is for the end of a rollout, which need not come with a change to any pod.
	rolloutPoll = 5 * time.Second
)

// review looks at what came of each recorded action, and drops the records that have served their purpose.
func (s *sweep) review(ctx context.Context, targets []*target) error {
	byUID := map[types.UID]*target{}
	for _, t := range targets {
		byUID[t.uid()] = t
	}
	var halted []*target
	for uid, r := range s.ledger.Workloads {
		t := byUID[uid]
		if t == nil {
			t = &target{workload: r.Workload, pods: s.podsOf(ctx, r.Workload)}
		}
		wasHalted := len(r.Halts) > 0
		if r.Halts = missedAgain(t, r); len(r.Halts) > 0 && !wasHalted {
			halted = append(halted, t)
		}
		if r.Removed != "" && len(r.Halts) == 0 && s.removalIsOver(t, r) {
			r.Removed = ""
		}
		if r.rollingOut() {
			r.Rollout = s.reviewRollout(ctx, r)
		}

		s.ledger.Workloads[uid] = r
		needed := len(r.Halts) > 0 || r.Removed != "" || r.rollingOut() || (r.Rollout.Done && len(t.behind) > 0)
		// A census may take a while to find that a replacement's stamp is not the whole truth.
		if !needed && s.Reached(r.Acted.Add(max(s.OwnerInterval, landing))) {
			delete(s.ledger.Workloads, uid)
		}
	}
	if err := s.ledger.save(ctx, s.Client); err != nil {
		return err
	}
	for _, t := range halted {
		for _, message := range s.ledger.Workloads[t.uid()].Halts {
			s.announce(ctx, t, halt, message)
		}
	}
	return nil
}

// missedAgain finds the presets that were promised to a replacement and that it lacks. A halt lasts as long as that
// pod does, or until the preset's content changes.
func missedAgain(t *target, r record) map[preset.ID]string {
	promised := preset.ParseStamp(r.Promised)
	var halts map[preset.ID]string
	for _, l := range t.behind {
		for _, v := range l.verdicts {
			if !l.pod.CreationTimestamp.After(r.Newest) || !promised.Has(v.Preset) {
				continue
			}
			message := fmt.Sprintf("the replacement pod %s lacks %s too, though a dry run got it. "+
				"Find out why the webhook is not reached, then delete that pod to resume", l.pod.Name, v.Preset.ID.Describe())
			if halts == nil {
				halts = map[preset.ID]string{}
			}
			// The least one, so that the ledger does not change with the order of a map.
			if known := halts[v.Preset.ID]; known == "" || message < known {
				halts[v.Preset.ID] = message
			}
		}
	}
	return halts
}

// removalIsOver reports whether the next pod may go, as far as the last removal is concerned.
func (s *sweep) removalIsOver(t *target, r record) bool {
	if slices.ContainsFunc(t.pods, func(pod *kubepod.Pod) bool { return pod.UID == r.Removed }) {
		// The removal failed, or the leader died before it.
		return s.Reached(r.Acted.Add(landing))
	}
	promised := preset.ParseStamp(r.Promised)
	replaced, injected := false, true
	for _, pod := range t.pods {
		if !pod.CreationTimestamp.After(r.Newest) {
			continue
		}
		stamp := preset.ReadStamp(pod.Annotations)
		replaced = true
		injected = injected && !slices.ContainsFunc(s.Catalog.Near(pod.Namespace), func(p *preset.Preset) bool {
			return promised.Has(p) && p.MatchesLabels(pod.Labels) && !stamp.Has(p)
		})
	}
	return (replaced && injected) || s.Reached(r.Acted.Add(patience))
}

func (s *sweep) reviewRollout(ctx context.Context, r record) rolloutRecord {
	now, err := fetchProgress(ctx, s.Live, r.Workload)
	switch {
	case errors.Is(err, owner.ErrGone):
		r.Rollout.Done = true
	case err != nil:
		ctrl.LoggerFrom(ctx).Error(err, "Could not follow a rollout", "workload", r.Workload)
	case now.object.GetGeneration() == r.Rollout.Generation:
		// The change failed, or the leader died before it. Making it twice would do no harm.
		return rolloutRecord{}
	default:
		// A workload that was unwell before may stay so for reasons of its own.
		hopeless := !r.Rollout.WasAvailable && s.Clock.Since(r.Rollout.Started) > patience
		// A container without a readiness probe is ready until the moment that it crashes.
		if now.updating || !now.available {
			r.Rollout.Settling = time.Time{}
		} else if r.Rollout.Settling.IsZero() {
			r.Rollout.Settling = s.Clock.Now().UTC()
		}
		settled := !r.Rollout.Settling.IsZero() && s.Reached(r.Rollout.Settling.Add(s.SettleFor))
		r.Rollout.Done = settled || (hopeless && !now.updating)
	}
	if poll := rolloutPoll; !r.Rollout.Done {
		if s.Clock.Since(r.Rollout.Started) > patience {
			poll = time.Minute
		}
		s.RequeueAfter(poll)
	}
	return r.Rollout
}
