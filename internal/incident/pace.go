package incident

import (
	"slices"
	"time"
)

const (
	// refresh is for an Alertmanager that has restarted, and has forgotten its alerts.
	refresh = time.Minute
	// The pause after a failure doubles from the first to the last.
	firstPause, lastPause = time.Second, 30 * time.Second
)

// Pace says when to call a receiver. The zero value is that of one which has not been called.
type Pace struct {
	last  time.Time
	pause time.Duration
	// offered is the number of the newest notice that there was then.
	offered int64
}

// Next returns when to call it again. A new notice cuts a pause short, since other replicas may be working, but not one
// that the receiver has asked for.
func (p Pace) Next(waiting []Notice, progress Progress) time.Time {
	at := p.last.Add(refresh)
	switch {
	case len(waiting) > 0 && p.pause == 0:
		at = p.last
	case len(waiting) > 0 && waiting[len(waiting)-1].Number > p.offered:
		at = p.last.Add(firstPause)
	case p.pause > 0:
		at = p.last.Add(p.pause)
	}
	return slices.MaxFunc([]time.Time{at, progress.NotBefore}, time.Time.Compare)
}

// After returns the pace after an attempt. A notice that was refused for good says nothing of the next.
func (p Pace) After(offered []Notice, a Attempt, now time.Time) Pace {
	next := Pace{last: now, offered: p.offered}
	if len(offered) > 0 {
		next.offered = offered[len(offered)-1].Number
	}
	if a.Err != nil && a.Done == 0 {
		next.pause = min(max(2*p.pause, firstPause), lastPause)
	}
	return next
}
