// Package check has the decisions about a SyntheticCheck: when it runs, with what pod, and what its runs add up to.
// It is pure.
package check

import (
	"errors"
	"hash/fnv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

const (
	defaultInterval = 5 * time.Minute
	defaultTimeout  = 2 * time.Minute
	// maxSpread is the time over which a new leader starts the runs that fell due before it came.
	maxSpread = 30 * time.Second
	// staleAfter is how long a verdict may be overdue. It covers a change of leader, the spread, and a slow pod deletion,
	// or the minute for which a resident runner keeps a result that is no news.
	staleAfter = 90 * time.Second
)

// Timeout returns the limit on one run.
func Timeout(spec *v1.SyntheticCheckSpec) time.Duration {
	if spec.Timeout == nil {
		return defaultTimeout
	}
	return spec.Timeout.Duration
}

// Interval is zero for a check that has none.
func Interval(spec *v1.SyntheticCheckSpec) time.Duration {
	switch {
	case spec.Interval != nil:
		return spec.Interval.Duration
	case spec.Once, spec.Schedule != "":
		return 0
	}
	return defaultInterval
}

// Following returns when the run after one is due, or zero for never.
func Following(spec *v1.SyntheticCheckSpec, start time.Time) time.Time {
	if spec.Suspend || spec.Once {
		return time.Time{}
	}
	if spec.Schedule == "" {
		return start.Add(Interval(spec))
	}
	times, err := parseCron(spec)
	if err != nil {
		return time.Time{}
	}
	return times.after(start)
}

// IsResident reports whether a check's runs are left to a pod that stays.
func IsResident(c *v1.SyntheticCheck) bool {
	return c.Spec.Runner == v1.RunnerResident && c.Spec.Probe != nil
}

// NetworkTimeout is the longest that a probe waits for one target.
const NetworkTimeout = 30 * time.Second

// NextRun returns when the next run is due, or nil if none is. It is to be asked, and the answer stored, whenever a run
// has ended or the spec has changed.
func NextRun(c *v1.SyntheticCheck, now time.Time) (*metav1.Time, error) {
	spec, status := &c.Spec, &c.Status
	if invalid := Validate(spec); len(invalid) > 0 {
		return nil, invalid[0]
	}
	edited, stored := status.ObservedGeneration != c.Generation, status.NextRunTime
	var last *v1.CheckRun
	if len(status.Runs) > 0 {
		last = &status.Runs[0]
	}

	next := now
	switch {
	case spec.Schedule != "":
		times, err := parseCron(spec)
		switch tick := times.after; {
		case err != nil:
			return nil, err
		case status.ObservedGeneration == 0:
			next = tick(c.CreationTimestamp.Time)
		case stored != nil && !stored.After(now) && (last == nil || last.StartTime.Before(stored)) && tick(stored.Add(-time.Second)).Equal(stored.Time):
			next = stored.Time
		case edited || last == nil:
			// The times that a new schedule would have had in the past were never due.
			next = tick(now)
		default:
			next = tick(last.StartTime.Time)
		}
		if next.IsZero() {
			return nil, errors.New("spec.schedule: it names a day that never comes")
		}
	case spec.Once && (status.Successes.Consecutive >= int64(max(spec.SuccessThreshold, 1)) || status.Failures.Total >= int64(max(spec.FailureThreshold, 1))):
		return nil, nil
	case !spec.Once && last != nil && last.StartTime.Add(Interval(spec)).After(now):
		next = last.StartTime.Add(Interval(spec))
	}
	if spec.Suspend {
		return nil, nil
	}
	return new(metav1.NewTime(next.Truncate(time.Second))), nil
}

// OpenRequest returns the request for a run that has not been acted on, or "".
func OpenRequest(c *v1.SyntheticCheck) string {
	if request := c.Annotations[v1.RunRequestAnnotation]; request != c.Status.LastRequest {
		return request
	}
	return ""
}

// wanted reports whether somebody waits for a verdict: a run was requested, or the last one was interrupted.
func wanted(c *v1.SyntheticCheck) bool {
	runs := c.Status.Runs
	return OpenRequest(c) != "" || (len(runs) > 0 && runs[0].Result == v1.RunInterrupted)
}

// Answer returns the verdict for somebody who asked for a run when the check had so many, or nil while there is none.
// A resident runner reports late, so there only a requested run is known to be new.
func Answer(c *v1.SyntheticCheck, after int64) *v1.CheckRun {
	if IsResident(c) && OpenRequest(c) != "" {
		return nil
	}
	var answer *v1.CheckRun
	for i, run := range c.Status.Runs {
		switch {
		case run.Number <= after, run.Result == v1.RunInterrupted:
		case !IsResident(c):
			answer = &c.Status.Runs[i]
		case run.Requested:
			return &c.Status.Runs[i]
		}
	}
	return answer
}

// StartTime returns when to start the next run, or zero for never. A leader that has led since some time spreads the runs
// that fell due before then.
func StartTime(c *v1.SyntheticCheck, leading, now time.Time) time.Time {
	due := c.Status.NextRunTime
	switch {
	case IsResident(c):
		return time.Time{}
	case wanted(c):
		return now
	case due == nil:
		return time.Time{}
	case !due.Time.Before(leading.Truncate(time.Second)):
		return due.Time
	}
	spread := maxSpread
	if interval := Interval(&c.Spec); interval > 0 {
		spread = min(spread, interval)
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(c.UID))
	return leading.Add(time.Duration(hash.Sum32()%1000) * spread / 1000)
}

// StaleTime returns when the check's result is overdue, or zero for never. Readers ask it themselves, because the
// operator cannot say so while it is down.
func StaleTime(c *v1.SyntheticCheck) time.Time {
	switch status := &c.Status; {
	case status.NextRunTime != nil && IsResident(c):
		return status.NextRunTime.Add(min(Timeout(&c.Spec), NetworkTimeout) + staleAfter)
	case status.NextRunTime != nil:
		return status.NextRunTime.Add(Timeout(&c.Spec) + staleAfter)
	case status.Active != nil:
		return status.Active.Deadline.Add(staleAfter)
	case status.ObservedGeneration == 0 && !c.Spec.Suspend:
		return c.CreationTimestamp.Add(staleAfter)
	}
	return time.Time{}
}

// Stale reports whether the check's result is overdue, or its runner is out of order.
func Stale(c *v1.SyntheticCheck, now time.Time) bool {
	at := StaleTime(c)
	return (c.Status.Runner.Fault != nil && !c.Spec.Suspend) || (!at.IsZero() && !now.Before(at))
}
