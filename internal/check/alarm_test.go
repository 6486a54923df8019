package check

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func TestASilenceHoldsBackTheAlarmUntilItEnds(t *testing.T) {
	c := parse(t, `interval: 24h, silence: {until: T13:00, reason: moving}`, ``)
	told := func(change func()) (reasons []string) {
		before := c.DeepCopy()
		change()
		for _, news := range NewsOf(before, c) {
			reasons = append(reasons, news.Reason)
		}
		return reasons
	}
	end, failure := c.Spec.Silence.Until.Time, runAt(noon, false)
	failure.FailedTargets = []v1.FailedTarget{{Host: "web"}}
	require.Equal(t, []string{"CheckSilenced"}, told(func() { Plan(c, false, noon) }))
	require.Empty(t, told(func() {
		Record(c, failure, noon)
		c.Status.Roots = []v1.Root{{Cause: "ScaledToZero"}}
		require.Equal(t, end, Plan(c, true, noon))
	}))
	require.EqualValues(t, "False", Healthy(c).Status)
	require.False(t, Summarize(c, noon).Troubled())
	require.True(t, Summarize(c, end).Troubled(), "it ends without the operator")
	require.Equal(t, []string{"CheckSilenceEnded", "CheckFailing", "CheckRootFound"}, told(func() { Plan(c, false, end) }))
	require.Empty(t, told(func() { Plan(c, false, end.Add(time.Minute)) }))
	require.Equal(t, []string{"CheckRecovered"}, told(func() { Record(c, runAt(end, true), end) }))
	require.Empty(t, c.Status.Roots)
}
