package check

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Summary is one item of podsteward checks. Its JSON is a public format.
type Summary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Healthy is True, False or Unknown.
	Healthy     metav1.ConditionStatus `json:"healthy"`
	Reason      string                 `json:"reason"`
	Message     string                 `json:"message"`
	Stale       bool                   `json:"stale"`
	Suspended   bool                   `json:"suspended"`
	Running     bool                   `json:"running"`
	Schedule    string                 `json:"schedule"`
	NextRunTime *metav1.Time           `json:"nextRunTime,omitempty"`
	Runs        []v1.CheckRun          `json:"runs"`
	Runner      v1.CheckRunner         `json:"runner"`
	// Silence is left out once it has ended.
	Silence     *v1.Silence     `json:"silence,omitempty"`
	Uptime      UptimeSummary   `json:"uptime,omitzero"`
	Roots       []v1.Root       `json:"roots,omitempty"`
	RunnerFault *v1.RunnerFault `json:"runnerFault,omitempty"`
}

// UptimeSummary is v1.Uptime without its counts.
type UptimeSummary struct {
	Day   string `json:"day,omitempty"`
	Week  string `json:"week,omitempty"`
	Month string `json:"month,omitempty"`
}

// Troubled reports whether the check raises an alarm: it is failing or its result is overdue, and it is not silenced.
func (s Summary) Troubled() bool {
	return (s.Healthy == metav1.ConditionFalse || s.Stale) && s.Silence == nil
}

// Summarize describes a check as it is now.
func Summarize(c *v1.SyntheticCheck, now time.Time) Summary {
	healthy := HealthyAt(c, now)
	s := Summary{
		Namespace: c.Namespace, Name: c.Name, Healthy: healthy.Status, Reason: healthy.Reason, Message: healthy.Message,
		Stale: Stale(c, now), Suspended: c.Spec.Suspend, Running: c.Status.Active != nil,
		Schedule: "once", NextRunTime: c.Status.NextRunTime, Runs: append([]v1.CheckRun{}, c.Status.Runs...),
		Runner: cmp.Or(c.Spec.Runner, v1.RunnerPod), Roots: c.Status.Roots, RunnerFault: c.Status.Runner.Fault,
	}
	if Silenced(c, now) {
		s.Silence = c.Spec.Silence
	}
	if uptime := c.Status.Uptime; uptime != nil {
		s.Uptime = UptimeSummary{uptime.Day, uptime.Week, uptime.Month}
	}
	// A resident runner goes on with runs that it has not reported yet.
	if interval := Interval(&c.Spec); IsResident(c) && !s.Stale && interval > 0 && s.NextRunTime != nil && s.NextRunTime.Time.Before(now) {
		s.NextRunTime = new(metav1.NewTime(s.NextRunTime.Add(now.Sub(s.NextRunTime.Time).Truncate(interval) + interval)))
	}
	if interval := Interval(&c.Spec); interval > 0 {
		s.Schedule = "every " + text.Duration(interval)
	} else if c.Spec.Schedule != "" {
		s.Schedule = c.Spec.Schedule + " " + cmp.Or(c.Spec.TimeZone, "UTC")
	}
	return s
}
