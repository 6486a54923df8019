package rollout

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestProbationEnds(t *testing.T) {
	const (
		gated   = `spec: {readinessGates: [{conditionType: podsteward.io/probation}]}, `
		running = `state: {running: {startedAt: "2026-03-01T12:00:00Z"}}`
		app     = `containerStatuses: [{` + running + `}]`
	)
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		pod  string
		want time.Duration
	}{
		"all run":                    {gated + `status: {` + app + `}`, probation},
		"an init container has done": {gated + `status: {` + app + `, initContainerStatuses: [{ready: true, state: {terminated: {}}}]}`, probation},
		"a sidecar has restarted":    {gated + `status: {` + app + `, initContainerStatuses: [{restartCount: 1, ` + running + `}]}`, probationAfterRestart},
		"a sidecar is down":          {gated + `status: {` + app + `, initContainerStatuses: [{state: {waiting: {}}}]}`, 0},
		"the gate is open":           {gated + `status: {` + app + `, conditions: [{type: podsteward.io/probation, status: "True"}]}`, 0},
		"no gate":                    {`status: {` + app + `}`, 0},
	} {
		var pod corev1.Pod
		require.NoError(t, yaml.UnmarshalStrict([]byte("{"+c.pod+"}"), &pod))
		require.Equal(t, c.want, cmp.Or(ProbationEnds(&pod), start).Sub(start), name)
	}
}
