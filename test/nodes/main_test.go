// Package nodes tests what one node cannot show, on a local cluster of three. Run it with make test-nodes.
//
// node-1 has the control plane, so only the others are drained or halted. The tests take turns, as each breaks the cluster.
package nodes

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/test/kube"
)

var (
	cluster *kube.Cluster
	nodes   = []string{"node-1", "node-2", "node-3"}
)

func TestMain(m *testing.M) {
	os.Exit(kube.RunOnLocalCluster(m, "nodes", func(local *kube.Cluster) error {
		cluster = local
		_, err := cluster.Try("helm", installArgs()...)
		return err
	}))
}

func installArgs(more ...string) []string {
	return append([]string{
		"upgrade", "--install", "podsteward", kube.Chart, "--namespace=podsteward", "--create-namespace", "--reset-values", "--wait", "--set=repair.settleFor=1s",
	}, more...)
}

// upgrade sets values until the test ends.
func upgrade(t *testing.T, flags ...string) {
	t.Helper()
	t.Cleanup(func() {
		cluster.Run(t, "helm", installArgs()...)
		cluster.AwaitRoutes(t)
	})
	cluster.Run(t, "helm", installArgs(flags...)...)
	cluster.AwaitRoutes(t)
}

// breaks runs a verb of the cluster's script on a node or a daemon, and returns what undoes it. So does the test's end.
func breaks(t *testing.T, verb, what string) (undo func()) {
	t.Helper()
	undo = func() {
		cluster.Run(t, kube.Script, map[string]string{"stop": "start", "halt": "boot"}[verb], what)
		cluster.Run(t, "kubectl", "wait", "nodes", "--all", "--for=condition=Ready", "--timeout=2m")
		kube.Eventually(t, func(c *assert.CollectT) {
			require.Empty(c, cluster.Run(c, "kubectl", "get", "nodes", "--output=jsonpath={.items[*].spec.taints[?(@.effect=='NoExecute')]}"))
		})
	}
	t.Cleanup(undo)
	cluster.Run(t, kube.Script, verb, what)
	return undo
}

// cordon returns what undoes it. So does the test's end.
func cordon(t *testing.T, names ...string) (undo func()) {
	t.Helper()
	undo = func() { cluster.Run(t, "kubectl", append([]string{"uncordon"}, names...)...) }
	t.Cleanup(undo)
	cluster.Run(t, "kubectl", append([]string{"cordon"}, names...)...)
	return undo
}

// only has the pods that are created meanwhile go to one node.
func only(t *testing.T, node string, create func()) {
	t.Helper()
	defer cordon(t, slices.DeleteFunc(slices.Clone(nodes), func(other string) bool { return other == node })...)()
	create()
}

func drain(t *testing.T, node string, flags ...string) {
	t.Helper()
	cordon(t, node)
	cluster.Run(t, "kubectl", append([]string{"drain", node, "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=2m"}, flags...)...)
}

// moveOperator puts its leader on a node, and the other replica on node-3.
func moveOperator(t *testing.T, leading string) {
	t.Helper()
	own := cluster.In(t, "podsteward")
	own.Kubectl("scale", "deploy/podsteward", "--replicas=0")
	own.AwaitNone("pods")
	for i, node := range []string{leading, "node-3"} {
		only(t, node, func() {
			own.Kubectl("scale", "deploy/podsteward", "--replicas="+strconv.Itoa(i+1))
			own.Kubectl("rollout", "status", "deploy/podsteward", "--timeout=2m")
			awaitLeaderOn(t, leading)
		})
	}
	cluster.AwaitRoutes(t)
}

func awaitLeaderOn(t *testing.T, node string) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		leader, err := cluster.Leader(context.Background())
		require.NoError(c, err)
		var pod corev1.Pod
		require.NoError(c, cluster.Get(context.Background(), leader, &pod))
		require.Equal(c, node, pod.Spec.NodeName)
	})
}

func nodesOf(pods []corev1.Pod) (names []string) {
	for _, pod := range pods {
		names = append(names, pod.Spec.NodeName)
	}
	return slices.Sorted(slices.Values(names))
}

// sleeper is a Deployment with more of its pods' spec, which ends with a comma.
func sleeper(name, spec, podSpec string) string {
	return strings.Replace(kube.WorkloadManifest("Deployment", name, spec, "", "sleep 6000"), "containers:", podSpec+" containers:", 1)
}

// rootsOf returns the roots that podsteward why finds.
func rootsOf(t require.TestingT, ns *kube.Namespace, args ...string) []root.Root {
	stdout, err := cluster.Try(kube.Podsteward, append([]string{"why", "--namespace", ns.Name, "--output=json"}, args...)...)
	var answer struct{ Roots []root.Root }
	require.NoError(t, json.Unmarshal([]byte(stdout), &answer), err)
	return answer.Roots
}

// awaitRoot waits until a namespace has one root, given as "CAUSE KIND/NAME".
func awaitRoot(t *testing.T, ns *kube.Namespace, want string) (found root.Root) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		roots := rootsOf(c, ns, "--stuck-for=1s")
		require.Len(c, roots, 1)
		found = roots[0]
		require.Equal(c, want, string(found.Cause)+" "+found.Object, found.Message)
	}, 2*time.Minute, time.Second)
	return found
}
