package chaos

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// lease is shorter where faults overlap, or there would hardly ever be a leader for them to interrupt.
func lease() time.Duration {
	if *overlapping > 0 {
		return 6 * time.Second
	}
	return 15 * time.Second
}

// injectFaults returns how many of each kind there were.
func injectFaults(t *testing.T) map[string]int {
	var nodes corev1.NodeList
	require.NoError(t, cluster.List(t.Context(), &nodes))
	kinds := slices.Clone(faults)
	if len(nodes.Items) > 1 {
		kinds = append(kinds, fault{"node lost", true, loseNode(nodes.Items[1:])})
	}
	if *overlapping > 0 {
		return inBursts(t, kinds)
	}
	return inTurn(t, kinds)
}

// inTurn goes through all faults in a random order, again and again. The next often comes before the cluster has
// recovered. The last quarter of the time spares the leader, so that a leak would show in it.
func inTurn(t *testing.T, kinds []fault) map[string]int {
	r, counts, start := random(0), map[string]int{}, time.Now()
	for round := 0; round == 0 || time.Since(start) < *duration; round++ {
		for _, at := range r.Perm(len(kinds)) {
			f, own := kinds[at], fork(r)
			if elapsed := time.Since(start); round > 0 && (elapsed > *duration || (f.lethal && elapsed > *duration*3/4)) {
				continue
			}
			f.inject(t, own)
			counts["faults: "+f.name]++
			pause(t.Context(), r, 2, 14)
		}
	}
	return counts
}

// inBursts starts a fault without waiting for those of other kinds to end. After each round the cluster has a few seconds of calm.
func inBursts(t *testing.T, kinds []fault) map[string]int {
	r, counts, underWay := random(0), map[string]int{}, make([]sync.WaitGroup, len(kinds))
	for left := *overlapping; left > 0 && !t.Failed(); pause(t.Context(), r, 10, 20) {
		for _, at := range r.Perm(len(kinds))[:min(left, len(kinds))] {
			own := fork(r)
			underWay[at].Wait()
			underWay[at].Go(func() { kinds[at].inject(t, own) })
			counts["faults: "+kinds[at].name]++
			left--
			pause(t.Context(), r, 0.5, 6)
		}
	}
	for at := range underWay {
		underWay[at].Wait()
	}
	return counts
}

func fork(r *rand.Rand) *rand.Rand {
	return rand.New(rand.NewPCG(r.Uint64(), 0)) //nolint:gosec // It is meant to repeat.
}

// inject tries until the fault can be caused.
func (f fault) inject(t *testing.T, r *rand.Rand) {
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		revive(t.Context())
		began := time.Now()
		require.NoError(c, f.cause(t.Context(), r), f.name)
		t.Logf("%s %s", began.Format(time.TimeOnly), f.name)
	}, patience(), 200*time.Millisecond)
}
