package publish

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

// Checks gives the series of all checks. Every replica has them, so they show a leader that has stalled too.
func (out Scrape) Checks(checks []v1.SyntheticCheck, now time.Time) {
	for i := range checks {
		c := &checks[i]
		labels := prometheus.Labels{"check_namespace": c.Namespace, "check": c.Name}
		if healthy := check.Healthy(c); healthy.Status != metav1.ConditionUnknown {
			out.gauge("podsteward_check_healthy", "Whether the check is healthy, once it has reached a threshold.", flag(healthy.Status == metav1.ConditionTrue), labels)
		}
		out.gauge("podsteward_check_stale", "Whether the check's result is overdue.", flag(check.Stale(c, now)), labels)
		if run := check.LastVerdict(c); run != nil {
			out.gauge("podsteward_check_last_run_timestamp_seconds", "When the last run with a verdict started.", float64(run.StartTime.Unix()), labels)
			out.gauge("podsteward_check_last_run_duration_seconds", "How long the last run with a verdict took.", run.Duration.Seconds(), labels)
		}
		for result, tally := range map[string]v1.Tally{"passed": c.Status.Successes, "failed": c.Status.Failures} {
			labels["result"] = result
			out.counter("podsteward_check_runs_total", "The check's runs, by result: passed or failed.", float64(tally.Total), labels)
		}
	}
}
