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
	case healthy.Reason == v1.ReasonInvalid:
		healthy = pending
	}
	condition.Set(&status.Conditions, c.Generation, now, healthy)
}

// Plan brings the time of the next run and the conditions up to date, and returns when to look again, or zero. That time
// is worked out only after a run has ended or an edit, so it survives restarts.
func Plan(c *v1.SyntheticCheck, ended bool, now time.Time) time.Time {
	if status := &c.Status; ended || status.ObservedGeneration != c.Generation {
		next, invalid := NextRun(c, now)
		status.NextRunTime, status.ObservedGeneration = next, c.Generation
		SetHealthy(c, invalid, now)
	}
	stale, next := metav1.Condition{Type: v1.ConditionStale, Status: metav1.ConditionFalse, Reason: v1.ReasonOnTime}, StaleTime(c)
	if Stale(c, now) {
		stale.Status, stale.Reason, stale.Message = metav1.ConditionTrue, v1.ReasonOverdue, "The next result is overdue, so the last one may no longer hold"
		next = now.Add(time.Minute)
	}
	condition.Set(&c.Status.Conditions, c.Generation, now, stale)
	return next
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
		message += "; its log ends: " + run.Log[len(run.Log)-1]
	}
	return text.Message(message)
}
