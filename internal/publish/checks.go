package publish

import (
	"context"
	"maps"
	"strconv"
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
		if healthy := check.HealthyAt(c, now); healthy.Status != metav1.ConditionUnknown {
			out.gauge("podsteward_check_healthy", "Whether the check is healthy, once it has reached a threshold.", flag(healthy.Status == metav1.ConditionTrue), labels)
		}
		out.gauge("podsteward_check_stale", "Whether the check's result is overdue.", flag(check.Stale(c, now)), labels)
		out.gauge("podsteward_check_silenced", "Whether the check is to raise no alarm.", flag(check.Silenced(c, now)), labels)
		out.uptime(c.Status.Uptime, labels)
		if run := check.LastVerdict(c); run != nil {
			out.gauge("podsteward_check_last_run_timestamp_seconds", "When the last run with a verdict started.", float64(run.StartTime.Unix()), labels)
			out.gauge("podsteward_check_last_run_duration_seconds", "How long the last run with a verdict took.", run.Duration.Seconds(), labels)
			out.probeDetails(run.ProbeDetails, labels)
		}
		for result, tally := range map[string]v1.Tally{"passed": c.Status.Successes, "failed": c.Status.Failures} {
			labels["result"] = result
			out.counter("podsteward_check_runs_total", "The check's runs, by result: passed or failed.", float64(tally.Total), labels)
		}
	}
}

func with(labels prometheus.Labels, name, value string) prometheus.Labels {
	more := maps.Clone(labels)
	more[name] = value
	return more
}

func (out Scrape) uptime(uptime *v1.Uptime, labels prometheus.Labels) {
	if uptime == nil {
		return
	}
	for period, percent := range map[string]string{"day": uptime.Day, "week": uptime.Week, "month": uptime.Month} {
		if share, err := strconv.ParseFloat(percent+"e-2", 64); err == nil {
			out.gauge("podsteward_check_uptime_ratio", "The share of the measured time in which the check passed, by period: day, week or month.", share, with(labels, "period", period))
		}
	}
}

func (out Scrape) probeDetails(details v1.ProbeDetails, labels prometheus.Labels) {
	t := details.Timings
	for phase, took := range map[string]metav1.Duration{"dns": t.DNS, "connect": t.Connect, "tls": t.TLS, "first_byte": t.FirstByte} {
		if took.Duration > 0 {
			out.gauge("podsteward_check_last_run_phase_seconds", "How long each phase of the last run took: dns, connect, tls or first_byte.", took.Seconds(), with(labels, "phase", phase))
		}
	}
	if expiry := details.CertificateExpiry; expiry != nil {
		out.gauge("podsteward_check_certificate_expiry_timestamp_seconds", "When the chain that the last run saw expires.", float64(expiry.Unix()), labels)
	}
}

// Check writes a check's status, and the Events that go with its change.
func (s *Status) Check(ctx context.Context) error {
	before, _ := s.stored.(*v1.SyntheticCheck)
	after, _ := s.object.(*v1.SyntheticCheck)
	var events []Event
	for _, news := range check.NewsOf(before, after) {
		events = append(events, Event{About: About(check.Kind, after), Action: "Check", Type: news.Type, Reason: news.Reason, Note: news.Note})
	}
	return s.Write(ctx, events...)
}

// AmendCheck is Amend with those Events.
func (p *Publisher) AmendCheck(ctx context.Context, c *v1.SyntheticCheck, change func()) error {
	return p.amend(ctx, c, func(status *Status) error {
		change()
		return status.Check(ctx)
	})
}
