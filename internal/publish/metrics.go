package publish

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/podsteward/podsteward/internal/preset"
)

// The metrics that are kept in memory. Those that are worked out at each scrape are methods of Scrape. No label is
// called namespace, because Prometheus gives that name to the operator's own.
var (
	PodAdmissions = counters("podsteward_pod_admissions_total",
		"Calls to the injection webhook, dry runs aside, by outcome: injected, unchanged, refused or error.", "outcome")
	PresetConflicts = counters("podsteward_preset_conflicts_total",
		"Conflicting fields found at admission, by resolution: Skipped, Kept, Overridden or Rejected.", "resolution")
	PresetPods = gauges("podsteward_preset_pods",
		"The pods that a preset selects, by state: current, missed, outdated, conflicting or waiting. Only the leader has it.", "preset_namespace", "preset", "state")
	PresetRollouts = counters("podsteward_preset_rollouts_total",
		"The steps of presets' staged rollouts, by outcome: stage_started, completed, halted or aborted.", "outcome")
	Repairs = counters("podsteward_repairs_total",
		"Repair's Events, by outcome: deleted, evicted, rolled_out, dry_run, delayed, refused or halted.", "outcome")
	Reloads = counters("podsteward_reloads_total",
		"The Events of reloads, by outcome: changed, delayed, refused, broke_pods, halted or incomplete. The restarts are among repair's.", "outcome")
	StuckPods = gauges("podsteward_stuck_pods",
		"The stuck pods of a namespace, by cause. A workload whose pods are refused, or whose rollout a hook has stopped, counts as one. Only the leader has it.", "pod_namespace", "cause")
	HookAttempts = counters("podsteward_hook_attempts_total",
		"The attempts of hook steps, by outcome: succeeded, retried, ignored or failed.", "stage", "outcome")
	OwnerReferenceFaults = counters("podsteward_owner_reference_faults_total",
		"The faulty owner references that were written or tried, by fault and by outcome: warned or refused.", "fault", "outcome")
	RetentionRemovals = counters("podsteward_retention_removed_pods_total",
		"The finished pods that were removed, by PodRetention and phase.", "retention", "phase")
	Notices = counters("podsteward_notices_total",
		"Notices by receiver and outcome: sent, or dropped for good. The outcome failed counts requests.", "receiver", "outcome")
	WebhookReachable = gauges("podsteward_webhook_reachable",
		"Whether the API server reaches the webhooks, by the self-test. Only the leader has it.")
	CertificateExpiry = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "podsteward_certificate_expiry_timestamp_seconds", Help: "When the certificate that this replica serves expires.",
	})
)

// A series that starts at zero lets an alert see its first increase.
func init() {
	for counter, values := range map[*prometheus.CounterVec][]string{
		PodAdmissions:   {"injected", "unchanged", "refused", "error"},
		PresetConflicts: {string(preset.Skipped), string(preset.Kept), string(preset.Overridden), string(preset.Rejected)},
		PresetRollouts:  {"stage_started", "completed", "halted", "aborted"},
		Repairs:         {"deleted", "evicted", "rolled_out", "dry_run", "delayed", "refused", "halted"},
	} {
		for _, value := range values {
			counter.WithLabelValues(value)
		}
	}
}

func counters(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func gauges(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}
