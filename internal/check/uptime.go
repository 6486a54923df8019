package check

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// A verdict counts from the start of its run until the next run starts or is due, whichever is first. All other time
// is not measured. The counts are written with the run, so no change of leader can lose or repeat a second.

// A period is counted in spans of Unix time: the one under way, and so many whole ones.
type period struct {
	span  time.Duration
	whole int
}

var day, week, month = period{time.Hour, 24}, period{6 * time.Hour, 28}, period{24 * time.Hour, 30}

type seconds struct{ up, down int64 }

func parseSpans(stored string) []seconds {
	var spans []seconds
	for pair := range strings.FieldsSeq(stored) {
		up, down, _ := strings.Cut(pair, "/")
		spans = append(spans, seconds{parseSeconds(up), parseSeconds(down)})
	}
	return spans
}

// parseSeconds takes what cannot be read for not measured.
func parseSeconds(stored string) int64 {
	count, err := strconv.ParseInt(stored, 10, 32)
	if err != nil {
		return 0
	}
	return max(count, 0)
}

// advance takes the spans as they were at counts.To, and returns them as they are later.
func (p period) advance(stored string, counts v1.UptimeCounts, to time.Time) string {
	length, from := int64(p.span/time.Second), counts.To.Unix()
	newest, end, before := to.Unix()/length, min(to.Unix(), counts.HoldsUntil.Unix()), parseSpans(stored)
	var out []byte
	measured := 0
	for age := range int64(p.whole + 1) {
		var s seconds
		span := newest - age
		if at := from/length - span; at >= 0 && at < int64(len(before)) {
			s = before[at]
		}
		if more := max(min(end, (span+1)*length)-max(from, span*length), 0); counts.Up {
			s.up += more
		} else {
			s.down += more
		}
		out = strconv.AppendInt(append(strconv.AppendInt(append(out, ' '), s.up, 10), '/'), s.down, 10)
		if s != (seconds{}) {
			measured = len(out)
		}
	}
	return strings.TrimSpace(string(out[:measured]))
}

func advance(counts v1.UptimeCounts, to time.Time) v1.UptimeCounts {
	if to = to.Truncate(time.Second); !to.After(counts.To.Time) {
		return counts
	}
	counts.Day, counts.Week, counts.Month = day.advance(counts.Day, counts, to), week.advance(counts.Week, counts, to), month.advance(counts.Month, counts, to)
	counts.To = metav1.NewTime(to)
	return counts
}

// percent rounds down, so that 100.00 means no second of downtime.
func percent(stored string) string {
	var sum seconds
	for _, s := range parseSpans(stored) {
		sum.up, sum.down = sum.up+s.up, sum.down+s.down
	}
	if sum.up+sum.down <= 0 {
		return ""
	}
	hundredths := sum.up * 10_000 / (sum.up + sum.down)
	return fmt.Sprintf("%d.%02d", hundredths/100, hundredths%100)
}

// countUptime adds a run that has a verdict.
func countUptime(c *v1.SyntheticCheck, run *v1.CheckRun) {
	start := run.StartTime.Truncate(time.Second)
	counts := v1.UptimeCounts{To: metav1.NewTime(start), HoldsUntil: metav1.NewTime(start)}
	if c.Status.Uptime != nil {
		counts = advance(c.Status.Uptime.Counts, start)
	}
	counts.HoldsUntil = counts.To
	if !run.Unmeasured {
		end := start.Add(max(run.Duration.Duration, time.Second))
		counts.Up, counts.HoldsUntil = run.Result == v1.RunPassed, metav1.NewTime(latest(end, Following(&c.Spec, start)).Truncate(time.Second))
		counts = advance(counts, end)
	}
	c.Status.Uptime = uptimeAt(counts, counts.To.Time)
}

// uptimeAt leaves the counts as they are, since a resident runner may still hold results from before that time.
func uptimeAt(counts v1.UptimeCounts, at time.Time) *v1.Uptime {
	then := advance(counts, at)
	return &v1.Uptime{Day: percent(then.Day), Week: percent(then.Week), Month: percent(then.Month), Counts: counts}
}

// ageUptime keeps the figures true while no run comes, and returns when to do so again, or zero.
func ageUptime(c *v1.SyntheticCheck, now time.Time) time.Time {
	if c.Status.Uptime == nil {
		return time.Time{}
	}
	counts := c.Status.Uptime.Counts
	hours := max(now.Sub(counts.To.Time), 0).Truncate(time.Hour)
	if c.Status.Uptime = uptimeAt(counts, counts.To.Add(hours)); c.Status.Uptime.Month == "" {
		return time.Time{}
	}
	return counts.To.Add(hours + time.Hour)
}
