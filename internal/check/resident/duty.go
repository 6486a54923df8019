package resident

import (
	"slices"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

const (
	// Heartbeat is how long results that are no news are kept back. It is the least time between a steady check's writes.
	Heartbeat = time.Minute
	// maxKept is how many runs outlast an outage of the operator. Older ones count as not measured.
	maxKept = 120
)

// Duty is what a runner remembers of one check: when it runs next, and what has not been reported.
type Duty struct {
	Assignment
	// lastDue is when the last run was due, and answered the last request that had a run.
	lastDue  time.Time
	answered string

	unsent []Run
	sent   time.Time
	// urgent is the number of the unsent runs up to the last one that is news.
	urgent int
	// last is the newest result, and streak how many in a row have been like it since the check was edited.
	last   check.Result
	streak int32
}

// Assign takes new orders. An edit starts no run by itself.
func (d *Duty) Assign(a Assignment) {
	switch {
	case a.Generation == d.Generation:
		d.Request = a.Request
		return
	case !d.lastDue.IsZero() && a.Spec.Schedule == "":
		a.Due = check.Following(&a.Spec, d.lastDue)
	case !d.lastDue.IsZero() && !a.Due.IsZero() && !a.Due.After(d.lastDue):
		// The operator has not heard of that run yet.
		a.Due = check.Following(&a.Spec, d.lastDue)
	}
	d.Assignment, d.streak = a, 0
}

// Next returns when to start a run, or zero for never.
func (d *Duty) Next(now time.Time) time.Time {
	if d.Request != "" && d.Request != d.answered {
		return now
	}
	return d.Due
}

// Begin notes that a run starts, and returns the request that it answers. Times that were missed make one run.
func (d *Duty) Begin(now time.Time) (request string) {
	if d.Request != "" && d.Request != d.answered {
		request, d.answered = d.Request, d.Request
	}
	// Counting from when it was due keeps a late start from moving all later ones.
	if d.lastDue = d.Due; d.Due.IsZero() || d.Due.After(now) || now.Sub(d.Due) >= time.Second {
		d.lastDue = now
	}
	d.Due = check.Following(&d.Spec, d.lastDue)
	return request
}

// End keeps a run for the next report. It is news until enough like it have come for the check's threshold.
func (d *Duty) End(run Run) {
	if run.Inconclusive && run.Request == "" {
		return
	}
	failed, threshold := len(run.Errors) > 0, d.Spec.SuccessThreshold
	if failed {
		threshold = d.Spec.FailureThreshold
	}
	if failed != (len(d.last.Errors) > 0) || !slices.Equal(run.FailedTargets, d.last.FailedTargets) {
		d.streak = 0
	}
	d.last, d.streak, d.unsent = run.Result, d.streak+1, append(d.unsent, run)
	if interval := check.Interval(&d.Spec); d.streak <= max(threshold, 1) || run.Request != "" || interval == 0 || interval >= Heartbeat {
		d.urgent = len(d.unsent)
	}
	// The status has room for the words of only so many.
	if old := len(d.unsent) - v1.MaxCheckRuns - 1; old >= 0 {
		brief := &d.unsent[old].Result
		brief.Errors, brief.ProbeDetails = slices.Clone(brief.Errors[:min(len(brief.Errors), 1)]), v1.ProbeDetails{}
	}
	if len(d.unsent) > maxKept {
		d.unsent, d.urgent = slices.Delete(d.unsent, 0, 1), max(d.urgent-1, 0)
	}
}

// Urgent reports whether there is news.
func (d *Duty) Urgent() bool { return d.urgent > 0 }

// Owes reports whether a report should be sent. One that is ending sends all that it has.
func (d *Duty) Owes(now time.Time, ending bool) bool {
	return len(d.unsent) > 0 && (ending || d.Urgent() || now.Sub(d.sent) >= Heartbeat)
}

// Report returns what has not been stored.
func (d *Duty) Report() Report { return Report{Name: d.Name, UID: d.UID, Runs: slices.Clone(d.unsent)} }

// Stored forgets the runs of a report that the operator has taken.
func (d *Duty) Stored(report Report, now time.Time) {
	last, before := report.Runs[len(report.Runs)-1].Start.Time, len(d.unsent)
	d.unsent = slices.DeleteFunc(d.unsent, func(r Run) bool { return !r.Start.After(last) })
	if len(d.unsent) == 0 {
		d.unsent = nil
	}
	d.urgent, d.sent = max(d.urgent-(before-len(d.unsent)), 0), now
}
