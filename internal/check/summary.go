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
}

// Troubled reports whether the check is failing or its result is overdue.
func (s Summary) Troubled() bool { return s.Healthy == metav1.ConditionFalse || s.Stale }

// Summarize describes a check as it is now.
func Summarize(c *v1.SyntheticCheck, now time.Time) Summary {
	healthy := Healthy(c)
	s := Summary{
		Namespace: c.Namespace, Name: c.Name, Healthy: healthy.Status, Reason: healthy.Reason, Message: healthy.Message,
		Stale: Stale(c, now), Suspended: c.Spec.Suspend, Running: c.Status.Active != nil,
		Schedule: "once", NextRunTime: c.Status.NextRunTime, Runs: append([]v1.CheckRun{}, c.Status.Runs...),
	}
	if interval := Interval(&c.Spec); interval > 0 {
		s.Schedule = "every " + text.Duration(interval)
	} else if c.Spec.Schedule != "" {
		s.Schedule = c.Spec.Schedule + " " + cmp.Or(c.Spec.TimeZone, "UTC")
	}
	return s
}
