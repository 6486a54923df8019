package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/condition"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Record ends the active run, and applies the thresholds.
func Record(c *v1.SyntheticCheck, run *v1.CheckRun, now time.Time) {
	status := &c.Status
	status.Active, status.Runs = nil, append([]v1.CheckRun{*run}, status.Runs[:min(len(status.Runs), v1.MaxCheckRuns-1)]...)
	if run.Result == v1.RunInterrupted {
		return
	}
	same, other := &status.Successes, &status.Failures
	if run.Result == v1.RunFailed {
		same, other = other, same
	}
	same.Total, same.Consecutive, other.Consecutive = same.Total+1, same.Consecutive+1, 0
	same.LastTime = metav1.NewTime(run.StartTime.Add(run.Duration.Duration))
	countUptime(c, run)
	SetHealthy(c, nil, now)
}

// SetHealthy brings the Healthy condition up to date. Below both thresholds it stays as it is.
func SetHealthy(c *v1.SyntheticCheck, invalid error, now time.Time) {
	status := &c.Status
	healthy := Healthy(c)
	failed, failures := LastFailure(c), status.Failures.Consecutive
	// One that runs once must come to an end, even if it passes and fails by turns.
	if c.Spec.Once && failures > 0 {
		failures = status.Failures.Total
	}
	switch {
	case invalid != nil:
		healthy.Status, healthy.Reason, healthy.Message = metav1.ConditionFalse, v1.ReasonInvalid, invalid.Error()
	case status.Successes.Consecutive >= int64(max(c.Spec.SuccessThreshold, 1)):
		healthy.Status, healthy.Reason, healthy.Message = metav1.ConditionTrue, v1.ReasonPassed, ""
	case failed != nil && (failures >= int64(max(c.Spec.FailureThreshold, 1)) || (healthy.Status == metav1.ConditionFalse && healthy.Reason != v1.ReasonInvalid)):
		healthy.Status, healthy.Reason, healthy.Message = metav1.ConditionFalse, failed.Reason, Explain(failed)
	case healthy.Reason == v1.ReasonInvalid, healthy.Reason == v1.ReasonStale:
		healthy = pending
	}
	condition.Set(&status.Conditions, c.Generation, now, healthy)
	if Unexplained(c) == nil {
		status.Roots = nil
	}
}

// Unexplained returns the failure whose roots are wanted, or nil.
func Unexplained(c *v1.SyntheticCheck) *v1.CheckRun {
	failed := LastFailure(c)
	if failed == nil || len(failed.FailedTargets) == 0 || (failed != LastVerdict(c) && Healthy(c).Status != metav1.ConditionFalse) {
		return nil
	}
	return failed
}

// IsOver reports whether a failure is history: no run will follow, and the cluster has had time to move on.
func IsOver(c *v1.SyntheticCheck, failed *v1.CheckRun, now time.Time) bool {
	const current = 10 * time.Minute
	return (c.Spec.Suspend || c.Spec.Once) && now.Sub(failed.StartTime.Add(failed.Duration.Duration)) > current
}

// Plan brings the time of the next run and the conditions up to date, and returns when to look again, or zero. That time
// is worked out only after a run has ended or an edit, so it survives restarts.
func Plan(c *v1.SyntheticCheck, ended bool, now time.Time) time.Time {
	status, timer := &c.Status, requeue.Timer{Now: now}
	redactStored(c)
	if !IsResident(c) {
		status.Runner = v1.RunnerStatus{}
	}
	if ended || status.ObservedGeneration != c.Generation {
		next, invalid := NextRun(c, now)
		// An edit is no result, so it does not make one that is overdue fresh.
		if due := status.NextRunTime; !ended && IsResident(c) && next != nil && due != nil && Stale(c, now) && due.Before(next) {
			next = due
		}
		status.NextRunTime, status.ObservedGeneration = next, c.Generation
		SetHealthy(c, invalid, now)
	}
	stale := Staleness(c, now)
	if stale.Status == metav1.ConditionTrue {
		timer.RequeueAfter(time.Minute)
	} else if Healthy(c).Reason == v1.ReasonStale {
		SetHealthy(c, nil, now)
	}
	condition.Set(&status.Conditions, c.Generation, now, HealthyAt(c, now))
	condition.Set(&status.Conditions, c.Generation, now, stale)
	timer.RequeueAt(StaleTime(c))
	timer.RequeueAt(setSilenced(c, now))
	timer.RequeueAt(ageUptime(c, now))
	return timer.Next
}

// Staleness returns the condition Stale as it should be now.
func Staleness(c *v1.SyntheticCheck, now time.Time) metav1.Condition {
	stale := metav1.Condition{Type: v1.ConditionStale, Status: metav1.ConditionTrue, Reason: v1.ReasonOverdue}
	switch fault := c.Status.Runner.Fault; {
	case !Stale(c, now):
		stale.Status, stale.Reason = metav1.ConditionFalse, v1.ReasonOnTime
	case fault != nil:
		stale.Reason, stale.Message = fault.Reason, "Its runner is not working: "+fault.Message
	case IsResident(c):
		stale.Message = "Its runner has not reported. Is the operator up, and may the runner reach its port 8082?"
	default:
		stale.Message = "The next result is overdue, so the last one may no longer hold"
	}
	return stale
}

// HealthyAt is Healthy for a reader who does not count on the operator. A stale check with a resident runner never passes.
func HealthyAt(c *v1.SyntheticCheck, now time.Time) metav1.Condition {
	healthy := Healthy(c)
	if IsResident(c) && healthy.Status != metav1.ConditionFalse && Stale(c, now) {
		healthy.Status, healthy.Reason, healthy.Message = metav1.ConditionUnknown, v1.ReasonStale, Staleness(c, now).Message
	}
	return healthy
}

var pending = metav1.Condition{
	Type: v1.ConditionHealthy, Status: metav1.ConditionUnknown, Reason: v1.ReasonPending, Message: "No threshold has been reached yet",
}

// Healthy returns that condition, also of a check that the operator has not seen.
func Healthy(c *v1.SyntheticCheck) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(c.Status.Conditions, v1.ConditionHealthy), &pending)
}

// LastFailure returns the newest run that failed, or nil.
func LastFailure(c *v1.SyntheticCheck) *v1.CheckRun {
	return newest(c, func(r v1.CheckRun) bool { return r.Result == v1.RunFailed })
}

// LastVerdict returns the newest run that passed or failed, or nil.
func LastVerdict(c *v1.SyntheticCheck) *v1.CheckRun {
	return newest(c, func(r v1.CheckRun) bool { return r.Result != v1.RunInterrupted })
}

func newest(c *v1.SyntheticCheck, fits func(v1.CheckRun) bool) *v1.CheckRun {
	if at := slices.IndexFunc(c.Status.Runs, fits); at >= 0 {
		return &c.Status.Runs[at]
	}
	return nil
}

// Explain gives a failed run in one line.
func Explain(run *v1.CheckRun) string {
	message := text.Bound(strings.Join(run.Errors, "; "), text.MaxMessage*2/3)
	if len(run.Log) > 0 && run.Reason != v1.ReasonCheckFailed {
		message = text.WithLog(message, "ends", run.Log[len(run.Log)-1])
	}
	return text.Message(message)
}
