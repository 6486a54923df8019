package nodes

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestANodeDiesWithTheLeaderOnIt(t *testing.T) {
	moveOperator(t, "node-2")
	r := cluster.NewRollout(t, kube.Rolling, `pre: [`+kube.Step("pre", "")+`]`)
	fresh := cluster.NewNamespace(t)
	fresh.Preset("p", `selector: {}, repair: {missed: Always}, env: [{name: A, value: a}]`)
	only(t, "node-3", func() {
		r.DeployPlain("1")
		r.Deploy("2-wait-pre")
		r.AwaitStep("2-wait-pre", "pre")
	})
	lost := cluster.NewNamespace(t)
	only(t, "node-2", func() {
		lost.Apply(kube.Manifest("PodWatch", "all", "stuckFor: 1s"))
		lost.Apply(sleeper("web", "replicas: 2", ""))
		lost.AwaitPods("web", 2, kube.IsReady)
		lost.Apply(kube.Manifest("SyntheticCheck", "resident", "interval: 5s, runner: Resident, probe: {dns: {}}"))
		lost.AwaitRun("resident", 1)
		lost.Kubectl("wait", "pods", "--all", "--for=condition=Ready")
	})

	died := time.Now()
	boot := breaks(t, "halt", "node-2")
	cordon(t, "node-2")
	// Until Kubernetes has noticed the node, half of the new connections go to it. Pods that miss the preset are repaired.
	fresh.Apply(sleeper("web", "replicas: 4", ""))
	awaitLeaderOn(t, "node-3")
	t.Logf("the other replica led after %s", time.Since(died).Round(time.Second))
	r.LetGo("2-wait-pre", "pre")
	r.AwaitServing("2-wait-pre", 2)
	fresh.AwaitPods("web", 4, kube.RunsWith("a"))
	require.Len(t, r.PodsSeen("2-wait-pre", "pre"), 1)

	awaitRoot(t, lost, "KubeletDown Node/node-2")
	kube.Eventually(t, func(c *assert.CollectT) {
		roots := lost.PodWatch(c, "all").Status.Roots
		require.Len(c, roots, 1)
		require.Equal(c, "KubeletDown Node/node-2", roots[0].Cause+" "+roots[0].Object)
	})
	require.Contains(t, cluster.AwaitDoctor(t, "Replicas Warning"), "1 of 2")
	runs := lost.Check(t, "resident").Status.RunCount
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Greater(c, lost.Check(c, "resident").Status.RunCount, runs, "the runner is replaced")
	})
	t.Logf("the resident check ran again after %s", time.Since(died).Round(time.Second))

	boot()
	cluster.AwaitDoctor(t)
	lost.AwaitWatch("all", v1.ConditionDegraded, v1.ReasonAsExpected)
}

func pinnedTo(node string) string {
	return `nodeSelector: {kubernetes.io/hostname: ` + node + `},`
}

func TestTheRootOfPodsOnANodeWhoseKubeletHasStopped(t *testing.T) {
	moveOperator(t, "node-1")
	ns, probes := cluster.NewNamespace(t), cluster.NewNamespace(t)
	probes.ProbeAccount()
	probes.Apply(kube.Manifest("SyntheticCheck", "nodes", `interval: 1h, timeout: 25s, probe: {daemonset: {}, serviceAccountName: probe, nodeSelector: {kubernetes.io/os: linux}}`))
	require.Equal(t, v1.RunPassed, probes.AwaitRun("nodes", 1).Result)
	ns.Apply(sleeper("old", "replicas: 1", pinnedTo("node-2")))
	ns.AwaitPods("old", 1, kube.IsReady)

	only(t, "node-1", func() {
		breaks(t, "stop", "node-2/kubelet")
		probes.Kubectl("annotate", "check/nodes", v1.RunRequestAnnotation+"=again")
		probes.AwaitRunning("nodes", 2)
	})
	ns.Apply(sleeper("new", "replicas: 1", pinnedTo("node-2")))
	run := probes.AwaitRun("nodes", 2)
	errors := strings.Join(run.Errors, "\n")
	require.Equal(t, v1.RunFailed, run.Result)
	require.Contains(t, errors, "node-2")
	require.NotContains(t, errors, "node-3")

	kube.Eventually(t, func(c *assert.CollectT) {
		require.Len(c, awaitRoot(t, ns, "KubeletDown Node/node-2").Affects, 2)
	})
}

func TestTheRootOfPodsOnANodeWhoseRuntimeHasStopped(t *testing.T) {
	ns := cluster.NewNamespace(t)
	breaks(t, "stop", "node-2/containerd")
	ns.Apply(sleeper("web", "replicas: 1", pinnedTo("node-2")))
	awaitRoot(t, ns, "RuntimeDown Node/node-2")
	cluster.Run(t, "kubectl", "wait", "node/node-2", "--for=condition=Ready=false", "--timeout=2m")
	awaitRoot(t, ns, "RuntimeDown Node/node-2")
}

func TestTheRootOfPodsThatNoSchedulerTakes(t *testing.T) {
	ns := cluster.NewNamespace(t)
	cluster.Run(t, "kubectl", "label", "node/node-1", "node-role.kubernetes.io/control-plane=", "--overwrite")
	start := breaks(t, "stop", "kube-scheduler")
	ns.Apply(sleeper("web", "replicas: 2", ""))
	awaitRoot(t, ns, "SchedulerDown Node/node-1")
	start()
	ns.AwaitPods("web", 2, kube.IsReady)
	require.Empty(t, rootsOf(t, ns, "--stuck-for=1s"))
}
