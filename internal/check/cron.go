package check

import (
	"fmt"
	"math/bits"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// A timetable is a cron schedule in a zone. Where the clocks change, it does as cron itself: a time that is skipped runs
// at the change, and one that comes twice runs once, unless the schedule is for every hour.
type timetable struct {
	schedule *cron.SpecSchedule
	zone     *time.Location
}

func parseCron(spec *v1.SyntheticCheckSpec) (timetable, error) {
	zone, err := time.LoadLocation(spec.TimeZone)
	if err != nil || spec.TimeZone == "Local" {
		return timetable{}, fmt.Errorf("spec.timeZone: %q is not a name such as Europe/Oslo", spec.TimeZone)
	}
	// The library would take a zone from TZ= at the start, and panics if nothing follows that.
	if strings.Contains(spec.Schedule, "=") {
		return timetable{}, fmt.Errorf("spec.schedule: %q must have only times; a zone goes in spec.timeZone", spec.Schedule)
	}
	parsed, err := cron.ParseStandard(spec.Schedule)
	if err != nil {
		return timetable{}, fmt.Errorf("spec.schedule: %w", err)
	}
	schedule, byFields := parsed.(*cron.SpecSchedule)
	if !byFields {
		return timetable{}, fmt.Errorf("spec.schedule: %q has no fixed times; use spec.interval", spec.Schedule)
	}
	return timetable{schedule, zone}, nil
}

// after returns the first time after another, or zero if there is none in five years.
func (t timetable) after(from time.Time) time.Time {
	// Each round looks at one period with one offset, so the library never meets a change of the clocks.
	for at := from.In(t.zone); ; {
		start, end := at.ZoneBounds()
		// Past the zone's table, Go ends a period with the year, and a leap year a day too soon.
		if !end.IsZero() && !end.After(at) {
			end = at.Add(24 * time.Hour)
		}
		_, offset := at.Zone()
		since := from
		if _, before := start.Add(-time.Second).Zone(); !start.IsZero() {
			shift := time.Duration(offset-before) * time.Second
			if shift > 0 && start.After(from) && t.fallsIn(start, shift, before) {
				return start
			}
			if shift < 0 && !t.everyHour() {
				start = start.Add(-shift)
			}
			since = latest(from, start.Add(-time.Second))
		}
		if next := t.next(since, offset); next.IsZero() || end.IsZero() || next.Before(end) {
			return next
		}
		at = end
	}
}

func (t timetable) next(from time.Time, offset int) time.Time {
	return t.schedule.Next(from.In(time.FixedZone("", offset)))
}

// fallsIn reports whether a time would have come in a span, had the offset stayed.
func (t timetable) fallsIn(start time.Time, length time.Duration, offset int) bool {
	next := t.next(start.Add(-time.Second), offset)
	return !next.IsZero() && next.Before(start.Add(length))
}

func (t timetable) everyHour() bool { return bits.OnesCount64(t.schedule.Hour&(1<<24-1)) == 24 }

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
