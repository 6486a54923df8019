package publish

import (
	"github.com/prometheus/client_golang/prometheus"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

// Hooks gives a series for each Deployment whose hooks are under way or in trouble.
func (out Scrape) Hooks(runs []v1.HookRun) {
	for _, run := range hook.Newest(runs) {
		if hook.Unsettled(run) {
			out.gauge("podsteward_rollout_hooks", "Always 1, for a Deployment whose hooks are under way, or have failed or been aborted.", 1,
				prometheus.Labels{"deployment_namespace": run.Namespace, "deployment": run.Spec.Deployment, "phase": string(run.Status.Phase)})
		}
	}
}
