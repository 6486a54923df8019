package requeue

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheEarliestMomentAheadWins(t *testing.T) {
	now := time.Unix(1000, 0)
	timer := Timer{Now: now}
	for _, passed := range []time.Time{{}, now.Add(-time.Second), now} {
		timer.RequeueAt(passed)
	}
	require.Zero(t, After(timer.Next, now))

	for _, d := range []time.Duration{time.Minute, 3 * time.Second, time.Hour} {
		timer.RequeueAfter(d)
	}
	require.Equal(t, 2*time.Second, After(timer.Next, now.Add(time.Second)))
	require.Positive(t, After(timer.Next, now.Add(time.Minute)), "a moment that passed while acting was lost")
}
