package reload

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.
)

// A window is the times at which a restart may start. Without spans, that is always.
type window []span

// A span opens on some days. If it closes no later than it opens, it does so on the next day.
type span struct {
	days          [7]bool
	opens, closes time.Time
	zone          *time.Location
}

var (
	spanFormat = regexp.MustCompile(`^\s*([A-Za-z][A-Za-z, -]*?\s)?\s*(\d\d?:\d\d)\s*-\s*(\d\d?:\d\d)(?:\s+(\S+))?\s*$`)
	weekdays   = strings.Fields("sun mon tue wed thu fri sat")
)

func parseWindow(text string) (w window, err error) {
	for entry := range strings.SplitSeq(text, ";") {
		m := spanFormat.FindStringSubmatch(entry)
		if m == nil {
			return nil, fmt.Errorf("%.80q is not days, two times and a time zone", entry)
		}
		var s span
		var errs [4]error
		s.days, errs[0] = parseDays(cmp.Or(m[1], "sun-sat"))
		s.opens, errs[1] = parseClock(m[2])
		s.closes, errs[2] = parseClock(m[3])
		s.zone, errs[3] = time.LoadLocation(m[4])
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		w = append(w, s)
	}
	return w, nil
}

func parseClock(text string) (time.Time, error) {
	clock, err := time.Parse("15:04", strings.Replace(text, "24:00", "00:00", 1))
	if err != nil {
		return clock, fmt.Errorf("%s is not a time of day", text)
	}
	return clock, nil
}

func parseDays(list string) (days [7]bool, err error) {
	for _, entry := range split(strings.ToLower(list)) {
		from, to, _ := strings.Cut(entry, "-")
		first, last := slices.Index(weekdays, strings.TrimSpace(from)), slices.Index(weekdays, strings.TrimSpace(cmp.Or(to, from)))
		if first < 0 || last < 0 {
			return days, fmt.Errorf("%.80q is not a day such as Mon, or a range such as Mon-Fri", entry)
		}
		for n := range (last-first+7)%7 + 1 {
			days[(first+n)%7] = true
		}
	}
	return days, nil
}

// next returns the opening that has not ended and begins first. Both are zero for a window that is always open.
func (w window) next(now time.Time) (opens, closes time.Time) {
	for _, s := range w {
		year, month, today := now.In(s.zone).Date()
		// A change of the clocks may skip all of one week's opening.
		for ahead := -1; ahead <= 14; ahead++ {
			day := time.Date(year, month, today+ahead, 0, 0, 0, 0, time.UTC)
			from, to := s.at(day, s.opens), s.at(day, s.closes)
			if !s.closes.After(s.opens) {
				to = s.at(day.AddDate(0, 0, 1), s.closes)
			}
			if s.days[day.Weekday()] && to.After(from) && to.After(now) && (opens.IsZero() || from.Before(opens)) {
				opens, closes = from, to
			}
		}
	}
	return opens, closes
}

// at takes a time that the clocks skip for the moment of the change. time.Date may put it earlier, even on the day before.
func (s span) at(day, clock time.Time) time.Time {
	t := time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), 0, 0, s.zone)
	if t.Hour() == clock.Hour() && t.Minute() == clock.Minute() {
		return t
	}
	start, end := t.ZoneBounds()
	if end.IsZero() || t.Sub(start) < end.Sub(t) {
		return start
	}
	return end
}
