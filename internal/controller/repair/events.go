package repair

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/publish"
)

// An outcome is one kind of Event, and one series of the metric.
type outcome struct{ eventType, reason, metric, verb, prefix string }

var (
	deleted   = outcome{corev1.EventTypeNormal, "RepairDeleted", "deleted", "delete", "Deleted "}
	evicted   = outcome{corev1.EventTypeNormal, "RepairEvicted", "evicted", "evict", "Evicted "}
	rolledOut = outcome{eventType: corev1.EventTypeNormal, reason: "RepairRolledOut", metric: "rolled_out", prefix: "Started a rollout for "}
	rehearsed = outcome{eventType: corev1.EventTypeNormal, reason: "RepairDryRun", metric: "dry_run"}
	delayed   = outcome{eventType: corev1.EventTypeNormal, reason: "RepairDelayed", metric: "delayed"}
	refused   = outcome{eventType: corev1.EventTypeWarning, reason: "RepairRefused", metric: "refused"}
	halt      = outcome{eventType: corev1.EventTypeWarning, reason: "RepairHalted", metric: "halted", prefix: "Stopped repairing, because "}
)

// The reasons not to act are errors, so that they end an attempt wherever they are found.
type (
	// A refusal is a check that failed. It may have taken requests to find, so it is not tried again at once.
	refusal struct{ message string }
	// A delay is a limit that was reached. Whatever lifts it also wakes the controller.
	delay struct{ message string }
	// A rehearsal is what would have been done, but for the dry run.
	rehearsal struct{ message string }
)

func (r *refusal) Error() string   { return r.message }
func (d *delay) Error() string     { return d.message }
func (r *rehearsal) Error() string { return r.message }

// refuse leaves out how the pod is failing, which changes with every restart and would make each refusal news.
func refuse(c candidate, why error) error {
	return &refusal{fmt.Sprintf("Not replacing pod %s, which %s: %v", c.pod.Name, c.lack(), why)}
}

// A note is what this leader has told of a workload. Losing it costs one Event told twice, and nothing else.
type note struct {
	told    sets.Set[string]
	pause   time.Duration
	retryAt time.Time
}

const (
	firstPause = time.Second
	maxPause   = time.Minute
	maxTold    = 32
)

// keepNotes forgets the workloads that have no pods behind any more.
func (s *sweep) keepNotes(targets []*target) {
	notes := make(map[types.UID]*note, len(targets))
	for _, t := range targets {
		if notes[t.uid()] = s.notes[t.uid()]; notes[t.uid()] == nil {
			notes[t.uid()] = &note{told: sets.New[string]()}
		}
	}
	s.notes = notes
}

func (s *sweep) pausedAfterRefusal(t *target) bool { return !s.Reached(s.notes[t.uid()].retryAt) }

// tell gives each reason not to act one Event, however often it is found.
func (s *sweep) tell(ctx context.Context, t *target, reason error) {
	if reason == nil {
		return
	}
	n, kind := s.notes[t.uid()], refused
	if errors.As(reason, new(*delay)) {
		kind = delayed
	} else {
		n.pause = min(max(2*n.pause, firstPause), maxPause)
		n.retryAt = s.Clock.Now().Add(n.pause)
		s.RequeueAt(n.retryAt)
	}
	if errors.As(reason, new(*rehearsal)) {
		kind = rehearsed
	}
	if message := reason.Error(); !errors.Is(reason, errStale) && !n.told.Has(message) {
		if n.told.Len() >= maxTold {
			n.told.Clear()
		}
		n.told.Insert(message)
		s.emit(ctx, t, kind, message)
	}
}

// announce tells of an action.
func (s *sweep) announce(ctx context.Context, t *target, kind outcome, subject string) {
	if n := s.notes[t.uid()]; n != nil {
		n.pause = 0
	}
	s.emit(ctx, t, kind, kind.prefix+subject)
}

func (s *sweep) emit(ctx context.Context, t *target, kind outcome, message string) {
	publish.Repairs.WithLabelValues(kind.metric).Inc()
	s.Publisher.Event(ctx, publish.Event{About: t.workload, Type: kind.eventType, Reason: kind.reason, Action: "Repair", Note: message})
}

// tellOfCasualties points out a pod that failed under an earlier version of a preset and now holds up its repair.
// The policy forbids removing it, and nothing else would say so.
func (s *sweep) tellOfCasualties(ctx context.Context, t *target, due []candidate) {
	if len(due) == 0 && !s.ledger.Workloads[t.uid()].rollingOut() {
		return
	}
	for _, l := range t.behind {
		for _, v := range l.verdicts {
			if l.pod.Health.Error != "" && v.State == preset.Outdated && policyOf(v) == v1.RepairNever {
				s.tell(ctx, t, &delay{fmt.Sprintf("Pods that are failing with an earlier version of %s may hold up its repair, and its repair.outdated is Never. "+
					"Set that to Failing, or delete them", v.Preset.ID.Describe())})
			}
		}
	}
}
