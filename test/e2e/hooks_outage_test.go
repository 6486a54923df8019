package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestARolloutWithoutHooksDoesNotWaitForAnOperatorThatHangs(t *testing.T) {
	held, plain := cluster.NewRollout(t, kube.Rolling, kube.AllStages), cluster.NewRollout(t, kube.Rolling, "")
	plain.DeployPlain("1")

	for _, pod := range operatorPods(t) {
		require.NoError(t, cluster.Signal(t.Context(), client.ObjectKeyFromObject(&pod), "SIGSTOP"))
	}
	t.Cleanup(func() {
		cluster.Run(t, "kubectl", "delete", "pods", "--all", "--namespace=podsteward", "--grace-period=1")
		upgrade(t)
	})
	for i := range 10 {
		held.Apply(strings.ReplaceAll(held.Deployment("1", v1.HooksAnnotation+": h"), "web", fmt.Sprint("held", i)))
	}
	plain.DeployPlain("2")

	var refusals []string
	for i := range 10 {
		kube.Eventually(t, func(c *assert.CollectT) {
			message := held.Run(c, "kubectl", "get", fmt.Sprint("deploy/held", i), "--namespace", held.Name, "--output=jsonpath={.status.conditions[*].message}")
			require.Contains(c, message, "hold.hooks")
		})
		refusals = append(refusals, held.Events(t, fmt.Sprint("Deployment/held", i), "ReplicaSetCreateError")...)
	}
	timedOut := slices.DeleteFunc(refusals, func(message string) bool { return !strings.Contains(message, "deadline exceeded") })
	require.Less(t, len(timedOut), 5, "the Deployment controller has five workers: %q", timedOut)
	require.Empty(t, held.PodsSeen("1", "app"))
	held.Kubectl("delete", "deployments", "--all")
}
