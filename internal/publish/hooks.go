package publish

import (
	"cmp"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

// Hooks gives a series for each workload whose hooks are under way or in trouble.
func (out Scrape) Hooks(runs []v1.HookRun) {
	for _, run := range hook.Newest(runs) {
		if hook.Unsettled(run) {
			out.gauge("podsteward_rollout_hooks", "Always 1, for a Deployment or StatefulSet whose hooks are under way, or have failed or been aborted.", 1,
				prometheus.Labels{"deployment_namespace": run.Namespace, "deployment": run.Spec.Deployment, "statefulset": run.Spec.StatefulSet, "phase": string(run.Status.Phase)})
		}
	}
}

// HookEvents returns the Events of a run's transition, about its workload.
func HookEvents(about corev1.ObjectReference, run *v1.HookRun, events []hook.Event) (out []Event) {
	for _, e := range events {
		next := Event{About: about, Type: cmp.Or(e.Type, corev1.EventTypeNormal), Reason: e.Reason, Action: "Hook", Note: e.Note, Key: e.Key, Since: run.CreationTimestamp.Time}
		if e.Outcome != "" {
			next.Counter = HookAttempts.WithLabelValues(strings.ToLower(string(e.Stage)), e.Outcome)
		}
		out = append(out, next)
	}
	return out
}
