package repair

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestForecast(t *testing.T) {
	for name, c := range map[string]struct {
		kind     schema.GroupVersionKind
		preset   *preset.Preset
		progress Progress
		checked  Cause
		want     Forecast
	}{
		"a rollout under Always":             {kind: workload.Deployment, preset: always, want: Forecast{RollOut: true}},
		"only the failing pod under Failing": {kind: workload.Deployment, preset: whenFailing, want: Forecast{Deleted: 1}},
		"one by one without rollouts":        {kind: workload.ReplicaSet, preset: always, want: Forecast{Evicted: 2, Deleted: 1}},
		"one by one under OnDelete":          {kind: workload.StatefulSet, preset: always, progress: Progress{manual: true}, want: Forecast{Evicted: 2, Deleted: 1}},
		"healthy pods wait while paused":     {kind: workload.Deployment, preset: always, progress: Progress{paused: true}, want: Forecast{Deleted: 1, Why: Why{Cause: Paused}}},
		"a Job is left alone":                {kind: workload.Job, preset: always, want: Forecast{Why: Why{Cause: JobsNotAllowed}}},
		"nothing without the proof":          {kind: workload.Deployment, preset: always, checked: ScalingDown, want: Forecast{Why: Why{Cause: ScalingDown}}},
	} {
		t.Run(name, func(t *testing.T) {
			w := workloadOf(c.kind, "web", c.preset, ready, ready, crashing)
			w.Progress = &c.progress
			require.Equal(t, c.want, limits.Forecast(w, now, func(Candidate) Why { return Why{Cause: c.checked} }))
		})
	}
}
