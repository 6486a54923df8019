package check

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func runAt(start time.Time, passed bool) *v1.CheckRun {
	run := &v1.CheckRun{Result: v1.RunFailed, Reason: v1.ReasonCheckFailed, StartTime: metav1.NewTime(start)}
	if passed {
		run.Result, run.Reason = v1.RunPassed, ""
	}
	return run
}

func TestTimeThatWasNotMeasuredIsNeitherUpNorDown(t *testing.T) {
	c := parse(t, `interval: 1m`, ``)
	Record(c, runAt(noon, true), noon)
	require.Equal(t, "100.00", c.Status.Uptime.Day)
	// Nothing runs for five hours, then a minute is down, and then the checker cannot start for two.
	later := noon.Add(5 * time.Hour)
	Record(c, runAt(later, false), later)
	for minute := 1; minute <= 2; minute++ {
		run := runAt(later.Add(time.Duration(minute)*time.Minute), false)
		run.Unmeasured = true
		Record(c, run, later)
	}
	require.Equal(t, "50.00", c.Status.Uptime.Day)

	require.False(t, ageUptime(c, later.Add(48*time.Hour)).IsZero())
	require.Equal(t, []string{"", "50.00"}, []string{c.Status.Uptime.Day, c.Status.Uptime.Week})
	require.Zero(t, ageUptime(c, later.Add(32*24*time.Hour)))
	require.Empty(t, c.Status.Uptime.Month)
}

// The oracle keeps every span. The status goes through JSON after each run, as it does between leaders.
func TestUptimeIsExactAndBounded(t *testing.T) {
	type span struct {
		from, to int64
		up       bool
	}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // A failure must repeat.
		c, at := parse(t, `interval: 2h`, ``), noon
		var spans []span
		for range 500 {
			at = at.Add(time.Duration(1+random.IntN(4*3600)) * time.Second)
			if last := len(spans) - 1; last >= 0 {
				spans[last].to = min(spans[last].from+2*3600, at.Unix())
			}
			spans = append(spans, span{at.Unix(), at.Unix() + 1, random.IntN(5) > 0})
			Record(c, runAt(at, spans[len(spans)-1].up), at)
			stored, err := json.Marshal(c.Status.Uptime)
			require.NoError(t, err)
			require.Less(t, len(stored), 1200)
			c.Status.Uptime = nil
			require.NoError(t, json.Unmarshal(stored, &c.Status.Uptime))

			for p, got := range map[period]string{day: c.Status.Uptime.Day, week: c.Status.Uptime.Week, month: c.Status.Uptime.Month} {
				since := at.Add(time.Second).Truncate(p.span).Add(-time.Duration(p.whole) * p.span).Unix()
				var up, all int64
				for _, s := range spans {
					length := max(s.to-max(s.from, since), 0)
					if all += length; s.up {
						up += length
					}
				}
				require.Equal(t, fmt.Sprintf("%.2f", float64(up*10_000/all)/100), got, "seed %d", seed)
			}
		}
	}
}
