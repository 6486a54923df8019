package publish

import (
	"maps"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/kuberhealthy"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Kuberhealthy gives Kuberhealthy's series. The error label is cut to a length, and is empty for 0.
func (out Scrape) Kuberhealthy(v kuberhealthy.View, errorLength int) {
	allOK := true
	durations := prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "kuberhealthy_check_run_duration_seconds", Help: "The durations of the checks' last runs.", Buckets: []float64{1, 5, 10, 30, 60, 120, 300},
	})
	for i := range v.Checks {
		c := &v.Checks[i]
		ok, errs := v.Verdict(c)
		allOK = allOK && ok
		var seconds float64
		if run := check.LastVerdict(c); run != nil {
			seconds = run.Duration.Seconds()
			durations.Observe(seconds)
		}
		name, labels := "kuberhealthy_check", kuberhealthyLabels(v, c)
		if v.IsJob(c) {
			name = "kuberhealthy_job"
		}
		verdict := prometheus.Labels{"status": strconv.Itoa(int(flag(ok))), "error": ""}
		maps.Copy(verdict, labels)
		if errorLength > 0 {
			verdict["error"] = text.Bound(strings.ReplaceAll(strings.Join(errs, "|"), `"`, "'"), errorLength)
		}
		out.gauge(name, "Whether it passes.", flag(ok), verdict)
		out.gauge(name+"_duration_seconds", "How long its last run took.", seconds, labels)
		if v.Format == kuberhealthy.V3 {
			out.kuberhealthyCounts(v, &c.Status, labels)
		}
	}
	out.gauge("kuberhealthy_cluster_state", "Whether all checks pass.", flag(allOK), nil)
	if v.Format == kuberhealthy.V2 {
		out.gauge("kuberhealthy_running", "Always 1.", 1, prometheus.Labels{"current_master": v.Leader})
		return
	}
	out.gauge("kuberhealthy_controller_leader", "Whether this replica leads.", flag(v.Leading), nil)
	out <- durations
}

func kuberhealthyLabels(v kuberhealthy.View, c *v1.SyntheticCheck) prometheus.Labels {
	labels := prometheus.Labels{"check": v.Key(c), "namespace": c.Namespace}
	for _, name := range []string{"severity", "category"} {
		if value := c.Labels["kuberhealthy.io/"+name]; value != "" && v.Format == kuberhealthy.V3 {
			labels[name] = value
		}
	}
	return labels
}

func (out Scrape) kuberhealthyCounts(v kuberhealthy.View, status *v1.SyntheticCheckStatus, labels prometheus.Labels) {
	sinceSuccess := -1.0
	if status.Successes.Total > 0 {
		sinceSuccess = v.Now.Sub(status.Successes.LastTime.Time).Seconds()
	}
	out.gauge("kuberhealthy_check_seconds_since_success", "The time since it passed, or -1.", sinceSuccess, labels)
	out.gauge("kuberhealthy_check_consecutive_failures", "The runs that have failed since it passed.", float64(status.Failures.Consecutive), labels)
	out.counter("kuberhealthy_check_success_total", "The runs that passed.", float64(status.Successes.Total), labels)
	out.counter("kuberhealthy_check_failure_total", "The runs that failed.", float64(status.Failures.Total), labels)
}
