package bench

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/query/restart"
)

// ifRestarted asks about the whole fleet, whose every workload takes a dry run through the operator's webhook.
func ifRestarted(b *testing.B) {
	addSecrets(b)
	defer startOperator(b).stop()
	awaitQuiet(b)
	args := []string{"why", "--if-restarted", "--all-namespaces", "--selector=tier=backend", "--output=json"}
	var answer restart.Answer
	require.NoError(b, json.Unmarshal([]byte(cluster.Run(b, binary, args...)), &answer))
	require.GreaterOrEqual(b, answer.Pods, fleet.size)
	require.Empty(b, answer.Roots)
	require.Empty(b, answer.Warnings, "a dry run was left out")

	milliseconds, _ := measure(b, 3, 0, binary, args...)
	require.Less(b, milliseconds, float64(time.Minute.Milliseconds()))
	report(b, fleet.size/podsPerDeployment, "workloads")
}
