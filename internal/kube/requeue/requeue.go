// Package requeue lets a decision say when time alone would change it, so that its controller looks again just then.
package requeue

import "time"

// Timer keeps the earliest of the moments that it is given.
type Timer struct {
	// Now is the time that the decision is made for. Next is zero while nothing is due later.
	Now, Next time.Time
}

// RequeueAt passes over a time that has come, and so over zero.
func (t *Timer) RequeueAt(at time.Time) {
	if at.After(t.Now) && (t.Next.IsZero() || at.Before(t.Next)) {
		t.Next = at
	}
}

// RequeueAfter is RequeueAt for a duration.
func (t *Timer) RequeueAfter(d time.Duration) { t.RequeueAt(t.Now.Add(d)) }

// After is the RequeueAfter for another reconcile at a time, or for none at zero. That time may have passed while acting.
func After(next, now time.Time) time.Duration {
	if next.IsZero() {
		return 0
	}
	return max(next.Sub(now), time.Millisecond)
}
