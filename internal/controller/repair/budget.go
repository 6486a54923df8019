package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

const (
	// patience is how long a replacement or a rollout is waited for before other work goes on.
	patience = 10 * time.Minute
	// youngPod covers the whole seconds of creation times: a replacement must be seen to be newer than every other pod.
	youngPod = 2 * time.Second
	// maxRecords keeps the ledger within a ConfigMap. To get there, repair must have halted for hundreds of workloads.
	maxRecords = 1000
)

var errLedgerFull = &delay{fmt.Sprintf("Repair waits, because it has halted or is under way for %d workloads", maxRecords)}

func newest(pods []*kubepod.Pod) (created time.Time) {
	for _, pod := range pods {
		if pod.CreationTimestamp.After(created) {
			created = pod.CreationTimestamp.Time
		}
	}
	return created
}

// mayRemove applies the limits on removals. A workload's own pace is routine, so for that it gives no reason.
func (s *sweep) mayRemove(t *target) (bool, error) {
	r, known := s.ledger.Workloads[t.uid()]
	switch {
	case !s.Reached(r.Acted.Add(s.OwnerInterval)), !s.Reached(newest(t.pods).Add(youngPod)):
		return false, nil
	case r.Removed != "":
		return false, &delay{"Repair waits to see that the last pod's replacement is injected"}
	case !known && len(s.ledger.Workloads) >= maxRecords:
		return false, errLedgerFull
	}
	if recent := s.ledger.Removals; len(recent) >= s.PodsPerMinute && !s.Reached(recent[len(recent)-s.PodsPerMinute].Add(time.Minute)) {
		return false, &delay{fmt.Sprintf("Repair waits, because it removes at most %d pods a minute in the cluster", s.PodsPerMinute)}
	}
	return true, nil
}

// mayRollOut applies the limit on rollouts. One that has outlasted our patience no longer holds up other presets. If
// it broke a workload that was well, it does hold up the presets that it was for: they may break the next one too.
func (s *sweep) mayRollOut(t *target, c candidate) error {
	if _, known := s.ledger.Workloads[t.uid()]; !known && len(s.ledger.Workloads) >= maxRecords {
		return errLedgerFull
	}
	var suspects []string
	underWay := 0
	for _, r := range s.ledger.Workloads {
		samePreset := slices.ContainsFunc(c.reasons, func(v preset.Verdict) bool {
			return r.rolledOutFor(v.Preset) && (v.Preset.ID.IsCluster() || r.Workload.Namespace == c.pod.Namespace)
		})
		switch {
		case !r.rollingOut():
		case !s.Reached(r.Rollout.Started.Add(patience)):
			underWay++
		case r.Rollout.WasAvailable && samePreset:
			suspects = append(suspects, fmt.Sprintf("%s/%s in %s", r.Workload.Kind, r.Workload.Name, r.Workload.Namespace))
		}
	}
	if underWay+len(suspects) < s.ConcurrentRollouts {
		return nil
	}
	message := fmt.Sprintf("A rollout is due, and waits for others to complete: at most %d are under way at once", s.ConcurrentRollouts)
	if len(suspects) > 0 {
		message += ". These are stuck: " + strings.Join(slices.Sorted(slices.Values(suspects)), ", ")
	} else {
		message += ". To see which: kubectl get events -A --field-selector reason=" + rolledOut.reason
	}
	return &delay{message}
}

func (s *sweep) record(ctx context.Context, t *target, p proof, change func(*record)) error {
	r := record{
		Workload: t.workload, Acted: s.Clock.Now().UTC(), Promised: p.stamp.String(), Newest: newest(t.pods).UTC(),
		Rollout: s.ledger.Workloads[t.uid()].Rollout,
	}
	change(&r)
	s.ledger.Workloads[t.uid()] = r
	return s.ledger.save(ctx, s.Client)
}

func (s *sweep) recordRemoval(ctx context.Context, t *target, p proof) error {
	return s.record(ctx, t, p, func(r *record) {
		r.Removed = p.pod.UID
		s.ledger.Removals = append(slices.DeleteFunc(s.ledger.Removals, func(at time.Time) bool {
			return r.Acted.Sub(at) >= time.Minute
		}), r.Acted)
	})
}

func (s *sweep) recordRollout(ctx context.Context, t *target, p proof, before progress) error {
	return s.record(ctx, t, p, func(r *record) {
		r.Rollout = rolloutRecord{
			Stamp: r.Promised, Started: r.Acted, Generation: before.object.GetGeneration(),
			WasAvailable: before.available || (r.rollingOut() && r.Rollout.WasAvailable),
		}
	})
}
