package upgrade

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// releasedVersion is what test/cluster/suite gives the release as its version, and as the tag of its image.
const releasedVersion = "released"

func releasedChart() string {
	return filepath.Join(os.Getenv("PODSTEWARD_RELEASED"), "charts", "podsteward")
}

// helmUpgrade lifts repair's limits, which would slow the scenarios and could hide a wrong action by putting it off.
func helmUpgrade(t *testing.T, chart string, args ...string) string {
	t.Helper()
	return cluster.Run(t, "helm", append([]string{
		"upgrade", "podsteward", chart, "--namespace=podsteward", "--wait",
		"--set=repair.settleFor=1s,repair.ownerInterval=1s,repair.concurrentRollouts=20",
	}, args...)...)
}

func installRelease(t *testing.T, args ...string) {
	t.Helper()
	helmUpgrade(t, releasedChart(), append(args, "--install", "--create-namespace", "--set=image.tag="+releasedVersion)...)
	cluster.AwaitRoutes(t)
}

func upgradeToWorkingTree(t *testing.T) {
	t.Helper()
	require.Contains(t, leadingVersion(t), releasedVersion)
	helmUpgrade(t, kube.Chart)
	cluster.AwaitRoutes(t)

	version := leadingVersion(t)
	require.NotContains(t, version, releasedVersion)
	require.Equal(t, cluster.Run(t, kube.Podsteward, "version"), version)
	replicas, err := cluster.Replicas(t.Context())
	require.NoError(t, err)
	image := awaitLeader(t).Spec.Containers[0].Image
	for _, pod := range replicas {
		require.Equal(t, image, pod.Spec.Containers[0].Image)
	}
}

// awaitLeader waits until the Lease names a pod that exists.
func awaitLeader(t *testing.T) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	kube.Eventually(t, func(c *assert.CollectT) {
		key, err := cluster.Leader(t.Context())
		require.NoError(c, err)
		require.NoError(c, cluster.Get(t.Context(), key, pod))
	})
	return pod
}

// leadingVersion asks the binary in the leader's container.
func leadingVersion(t *testing.T) string {
	t.Helper()
	return cluster.In(t, "podsteward").Kubectl("exec", awaitLeader(t).Name, "--", "/podsteward", "version")
}

// awaitReconciled waits until the leader has looked at every object. An answer to a new object shows that a controller
// has started, and so has queued all the older ones. Empty queues then show that it has been through them.
func awaitReconciled(t *testing.T) {
	t.Helper()
	ns := cluster.NewNamespace(t)
	ns.Apply(stuckPodManifest("sentinel"))
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	ns.Apply(kube.Manifest("SyntheticCheck", "c", "suspend: true, probe: {dns: {}}"))
	ns.Apply(kube.Manifest("PodRetention", ns.Name, "namespaceSelector: {matchLabels: {matches: nothing}}, keepSucceeded: 1"))
	ns.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: held, annotations: {` + v1.HooksAnnotation + `: absent}},
		spec: {selector: {matchLabels: {app: held}}, template: {metadata: {labels: {app: held}}, spec: {containers: [{name: app, image: "busybox:1"}]}}}}`)
	ns.Preset("p", "owner: {kind: Pod, name: sentinel}, repair: {missed: Always}, labels: {a: b}")

	ns.AwaitEvent("Pod/sentinel", "RepairRefused", "")
	ns.AwaitEvent("Deployment/held", "RolloutHeld", "")
	ns.Kubectl("wait", "podwatch/w", "syntheticcheck/c", "podretention/"+ns.Name, "--for=jsonpath={.status.observedGeneration}=1", "--timeout=2m")
	url := "http://" + net.JoinHostPort(awaitLeader(t).Status.PodIP, "8080") + "/metrics"
	kube.Eventually(t, func(c *assert.CollectT) {
		_, metrics := kube.HTTPGet(t.Context(), c, url)
		for _, name := range []string{"workqueue_depth", "controller_runtime_active_workers"} {
			require.Contains(c, metrics, "\n"+name+"{")
			require.Zero(c, kube.SumOf(c, metrics, name), name)
		}
	})
}
