package repair

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// Workloads of random kinds and health are repaired for half an hour. Actions fail, replacements come late or miss the
// preset, and the ledger is all that is carried from one pass to the next.
func TestLimitsHoldWhateverHappens(t *testing.T) {
	taken := map[Kind]int{}
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newWorld(t, seed).run(taken) })
	}
	for _, kind := range []Kind{Evict, Delete, RollOut} {
		require.Greater(t, taken[kind], 30, "too few actions of kind %d to show anything", kind)
	}
}

type world struct {
	*testing.T
	*rand.Rand
	Limits
	now       time.Time
	workloads []*Workload
	// What follows is the test's own account.
	removals []time.Time
	acted    map[*Workload]time.Time
	rolled   map[*Workload]time.Time
	short    map[*Workload]bool
	unwell   map[*Workload]bool
	resumed  map[*Workload]int
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		T: t, Rand: rand.New(rand.NewPCG(seed, 0)), Limits: limits, now: now, //nolint:gosec // A run must be repeatable.
		acted: map[*Workload]time.Time{}, rolled: map[*Workload]time.Time{}, short: map[*Workload]bool{}, resumed: map[*Workload]int{},
		unwell: map[*Workload]bool{},
	}
	w.PodsPerMinute, w.ConcurrentRollouts, w.OwnerInterval = 1+w.IntN(5), 1+w.IntN(2), time.Duration(1+w.IntN(90))*time.Second
	for i := range 8 {
		kind := []schema.GroupVersionKind{workload.ReplicaSet, workload.Deployment, workload.StatefulSet}[w.IntN(3)]
		one := workloadOf(kind, fmt.Sprint("w", i), []*preset.Preset{always, whenFailing}[w.IntN(2)], w.health(), w.health(), w.health(), w.health())
		one.Progress = &Progress{generation: 1, available: true}
		w.workloads = append(w.workloads, one)
	}
	return w
}

func (w *world) health() kubepod.Health {
	return []kubepod.Health{ready, ready, ready, crashing, {UnreadySince: w.now}}[w.IntN(5)]
}

func (w *world) run(taken map[Kind]int) {
	var stored string
	for ; w.now.Before(now.Add(30 * time.Minute)); w.now = w.now.Add(time.Duration(1+w.IntN(20)) * time.Second) {
		ledger, err := DecodeLedger(stored)
		require.NoError(w, err)
		for _, one := range w.workloads {
			w.disturb(one)
			if record, known := ledger.Workloads[one.Ref.UID]; known {
				record, keep, _ := w.Review(record, one, []*preset.Preset{always, whenFailing}, w.now)
				ledger.Workloads[one.Ref.UID] = record
				if !keep {
					delete(ledger.Workloads, one.Ref.UID)
				}
			}
		}
		for _, one := range w.workloads {
			if d := w.Plan(one, ledger, w.now); d.IsAction() {
				taken[d.Kind]++
				w.check(one, d)
				d.Promised = preset.ParseStamp(stampOf(d.Candidate.Verdicts[0].Preset))
				ledger.Add(one, d, w.now)
				w.act(one, d)
			}
		}
		stored, err = ledger.Encode()
		require.NoError(w, err)
	}
}

func (w *world) disturb(one *Workload) {
	if len(one.Pods) > 0 && w.IntN(10) == 0 {
		one.Pods[w.IntN(len(one.Pods))].Health = w.health()
	}
	if w.short[one] && w.IntN(3) == 0 {
		w.short[one] = false
		var missed *preset.Preset
		if len(one.OutOfDate) > 0 && w.IntN(8) == 0 {
			missed = one.OutOfDate[0].Verdicts[0].Preset
		}
		addPod(one, fmt.Sprint("replacement-", w.Uint32()), w.now, w.health(), missed)
	}
	if one.Progress.updating && w.IntN(20) == 0 {
		one.Progress.updating = false
	}
}

func (w *world) check(one *Workload, d Decision) {
	c := d.Candidate
	require.True(w, c.failing || c.Verdicts[0].Preset == always, "a healthy pod under Failing")
	missedToo := func(c Candidate) bool {
		return c.CreationTimestamp.After(now) && !c.CreationTimestamp.Time.Before(w.acted[one])
	}
	if slices.ContainsFunc(one.OutOfDate, missedToo) {
		require.Less(w, w.resumed[one], len(haltPauses), "an action though replacements keep missing the preset")
		require.GreaterOrEqual(w, w.now.Sub(w.acted[one]), haltPauses[w.resumed[one]], "an action soon after a replacement missed the preset")
		w.resumed[one]++
	} else {
		w.resumed[one] = 0
	}
	if d.Kind == RollOut {
		require.NotContains(w, w.rolled, one, "a second rollout for one version")
		underWay := 0
		for other, started := range w.rolled {
			if other.Progress.updating && w.now.Sub(started) < map[bool]time.Duration{false: waitLimit, true: unwellLimit}[w.unwell[other]] {
				underWay++
			}
		}
		require.Less(w, underWay, w.ConcurrentRollouts)
		return
	}
	require.Equal(w, c.failing, d.Kind == Delete, "only failing pods get past a disruption budget")
	require.GreaterOrEqual(w, w.now.Sub(w.acted[one]), w.OwnerInterval)
	require.True(w, !w.short[one] || w.now.Sub(w.acted[one]) >= waitLimit, "a removal before the last one's replacement")
	require.False(w, c.Health.Ready && slices.ContainsFunc(one.Pods, func(pod *kubepod.Pod) bool { return !pod.Health.Ready }), "a ready pod while others are not")
	w.removals = append(slices.DeleteFunc(w.removals, func(at time.Time) bool { return w.now.Sub(at) >= time.Minute }), w.now)
	require.LessOrEqual(w, len(w.removals), w.PodsPerMinute)
}

func (w *world) act(one *Workload, d Decision) {
	// A rollout takes the place of the wait for a replacement.
	w.acted[one], w.short[one] = w.now, w.short[one] && d.Kind != RollOut
	switch {
	case w.IntN(8) == 0:
		// The leader dies between the record and the action.
	case d.Kind == RollOut:
		w.rolled[one], w.unwell[one], one.Progress.updating = w.now, d.Candidate.failing, true
		one.Progress.generation++
	default:
		w.short[one] = true
		one.Pods = slices.DeleteFunc(one.Pods, func(pod *kubepod.Pod) bool { return pod == d.Candidate.Pod })
		one.OutOfDate = slices.DeleteFunc(one.OutOfDate, func(c Candidate) bool { return c.Pod == d.Candidate.Pod })
	}
}
