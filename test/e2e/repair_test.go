package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/query/presets"
	"github.com/podsteward/podsteward/test/kube"
)

// needsA crashes without its preset.
const needsA = `test -n "$A" && sleep 600`

func hasCrashed(pod corev1.Pod) bool {
	return len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].RestartCount > 0
}

func TestRecoveryFromAnOutage(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, `+envA)
	ns.Preset("vital", `required: true, selector: {matchLabels: {app: vital}}, env: [{name: B}]`)
	ns.Apply(kube.WorkloadManifest("Deployment", "own-fault", "", "", "exit 3"))
	ownFault := ns.AwaitPods("own-fault", 1, hasCrashed)

	restoreAfter(t)
	upgrade(t, "replicas=0")
	ns.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, minAvailable: 1}}`)
	ns.Apply(kube.WorkloadManifest("Deployment", "web", "replicas: 2", "", needsA))
	ns.Apply(kube.WorkloadManifest("Deployment", "vital", "", "", needsA))
	ns.Apply(kube.PodManifest("name: bare, labels: {app: bare}", needsA))
	ns.AwaitPods("web", 2, hasCrashed)
	bare := ns.AwaitPods("bare", 1, hasCrashed)
	require.Empty(t, ns.Pods(t, "vital"))

	// The command line needs no operator.
	var result presets.Report
	require.NoError(t, json.Unmarshal([]byte(cluster.Run(t, "../../bin/podsteward", "presets", "-n", ns.Name, "-o", "json")), &result))
	require.Equal(t, v1.PodCounts{Current: 1, Missed: 3}, result.Items[0].Pods)
	require.Regexp(t, ns.Name+` +bare +Pod/bare +\w+ +p +Missed`, cluster.Run(t, "../../bin/podsteward", "presets", "-A"))

	upgrade(t)
	ns.AwaitPods("web", 2, kube.RunsWith("a"))
	ns.AwaitPods("vital", 1, kube.RunsWith("a"))
	ns.AwaitEvents("Deployment/web", "RepairDeleted", 2)
	ns.AwaitEvent("Pod/bare", "RepairRefused", "nothing would recreate it")
	require.Equal(t, bare, ns.AwaitPods("bare", 1, hasCrashed))
	require.Equal(t, ownFault, ns.AwaitPods("own-fault", 1, hasCrashed))
}

func TestBrokenWebhookCausesNoDeletion(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, `+envA)
	pointServiceAt := func(port string) {
		cluster.Run(t, "kubectl", "patch", "service/podsteward", "--namespace=podsteward", "--field-manager=helm",
			`--patch={"spec": {"ports": [{"port": 443, "targetPort": "`+port+`"}]}}`)
	}
	t.Cleanup(func() { pointServiceAt("webhook") })
	pointServiceAt("health")
	// The API server would go on using the connections that it has.
	cluster.Run(t, "kubectl", "delete", "pods", "--all", "--namespace=podsteward")

	ns.Apply(kube.WorkloadManifest("Deployment", "web", "replicas: 2", "", needsA))
	missed := ns.AwaitPods("web", 2, hasCrashed)
	ns.AwaitEvent("Deployment/web", "RepairRefused", "a dry run of its replacement did not get PodPreset p either")
	require.Equal(t, missed, ns.AwaitPods("web", 2, hasCrashed))
	require.Empty(t, ns.Events(t, "Deployment/web", "RepairDeleted"))

	pointServiceAt("webhook")
	ns.AwaitPods("web", 2, kube.RunsWith("a"))
}

func TestPresetChangeRollsOutOnceAndAnUpgradeRestartsNothing(t *testing.T) {
	const always = `selector: {}, repair: {missed: Always, outdated: Always}, `
	ns := cluster.NewNamespace(t)
	sizes := map[string]int{"Deployment": 2, "StatefulSet": 2, "DaemonSet": 1}
	awaitAll := func(value string) (uids []types.UID) {
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
			uids = append(uids, ns.AwaitPods(strings.ToLower(kind), sizes[kind], kube.RunsWith(value))...)
		}
		return uids
	}
	for kind, spec := range map[string]string{"Deployment": "replicas: 2", "StatefulSet": "replicas: 2", "DaemonSet": ""} {
		ns.Apply(kube.WorkloadManifest(kind, strings.ToLower(kind), spec, "", "sleep 600"))
	}
	awaitAll("")
	ns.Preset("p", always+envA)
	awaitAll("a")
	ns.Preset("p", always+`env: [{name: A, value: b}]`)
	before := awaitAll("b")

	restoreAfter(t)
	upgrade(t, "logLevel=debug")
	// Once the new leader has refused this pod, it has looked at all the others too.
	ns.Apply(kube.PodManifest("name: sentinel", "sleep 600"))
	ns.Preset("late", `owner: {kind: Pod, name: sentinel}, repair: {missed: Always}, labels: {a: b}`)
	ns.AwaitEvent("Pod/sentinel", "RepairRefused", "nothing would recreate it")

	require.Equal(t, before, awaitAll("b"))
	for kind := range sizes {
		about := kind + "/" + strings.ToLower(kind)
		require.Len(t, ns.Events(t, about, "RepairRolledOut"), 2, about)
		require.Empty(t, ns.Events(t, about, "RepairEvicted"), about)
		require.Equal(t, "3", cluster.Run(t, "kubectl", "get", about, "--namespace="+ns.Name, "--output=jsonpath={.metadata.generation}"), about)
	}
}

func TestHealthyPodThatMissedIsEvicted(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.WorkloadManifest("ReplicaSet", "web", "replicas: 2", "", "sleep 600"))
	ns.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {}, minAvailable: 2}}`)
	ns.AwaitPods("web", 2, kube.IsReady)
	ns.Preset("p", `selector: {}, repair: {missed: Always}, `+envA)
	ns.AwaitEvent("ReplicaSet/web", "RepairRefused", "a PodDisruptionBudget does not allow its eviction now")

	ns.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {}, minAvailable: 1}}`)
	ns.AwaitPods("web", 2, kube.RunsWith("a"))
	ns.AwaitEvents("ReplicaSet/web", "RepairEvicted", 2)
}

func TestChartWithItsDeploymentBeforeItsPreset(t *testing.T) {
	ns := cluster.NewNamespace(t)
	cluster.Run(t, "helm", "install", "web", "testdata/chart", "--namespace="+ns.Name, "--wait")

	// The preset repairs nothing, so these are the only pods that there ever were.
	ns.AwaitPods("web", 3, kube.RunsWith("a"))
}

func TestPodThatRequiresAPresetStartsWhenItComes(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.WorkloadManifest("ReplicaSet", "web", "", "podsteward.io/requires: p", needsA))
	ns.AwaitEvent("ReplicaSet/web", "FailedCreate", "the pod requires PodPreset p, which does not exist")

	ns.Preset("p", `selector: {}, repair: {missed: Never}, `+envA)
	ns.AwaitPods("web", 1, kube.RunsWith("a"))
}
