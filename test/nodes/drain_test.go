package nodes

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// awaitStepOff waits until a step runs on another node than one, and returns its pod.
func awaitStepOff(t *testing.T, r *kube.Rollout, version, step, node string) (name string) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		pods := r.PodsSeen(version, step)
		at := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node && kube.IsReady(*pod) })
		require.GreaterOrEqual(c, at, 0)
		name = pods[at].Name
	})
	return name
}

func TestADrainTakesTheLeaderAHookAndACheckAndAllGoOnElsewhere(t *testing.T) {
	moveOperator(t, "node-2")
	retried := cluster.NewRollout(t, kube.Rolling, `pre: [`+kube.Step("pre", "onDisruption: Retry")+`]`)
	counted := cluster.NewRollout(t, kube.Rolling, `pre: [`+kube.Step("pre", "")+`]`)
	checks := cluster.NewNamespace(t)
	only(t, "node-2", func() {
		for _, r := range []*kube.Rollout{retried, counted} {
			r.DeployPlain("1")
			r.Deploy("2-wait-pre")
			r.AwaitStep("2-wait-pre", "pre")
		}
		checks.Apply(kube.Manifest("SyntheticCheck", "c", "interval: 1h, "+kube.Scripted(kube.WaitScript)))
		checks.AwaitRunning("c", 1)
	})

	drain(t, "node-2")

	require.Equal(t, v1.RunInterrupted, checks.AwaitRun("c", 1).Result)
	checks.EndWait(checks.AwaitRunning("c", 2).Name)
	require.Equal(t, v1.RunPassed, checks.AwaitRun("c", 2).Result)
	require.Zero(t, checks.Check(t, "c").Status.Failures.Total)

	// The step exits with 0 when it is told to stop, which is no pass.
	counted.AwaitHookRun(1, v1.HookFailed)
	for _, r := range []*kube.Rollout{retried, counted} {
		r.AwaitServing("1", 2)
		require.Empty(t, r.PodsSeen("2-wait-pre", "app"))
	}
	retried.EndWait(awaitStepOff(t, retried, "2-wait-pre", "pre", "node-2"))
	retried.AwaitServing("2-wait-pre", 2)
	require.Len(t, retried.PodsSeen("2-wait-pre", "pre"), 2)
}

func TestARepairAndADrainKeepOneBudgetBetweenThem(t *testing.T) {
	r := cluster.NewNamespace(t)
	only(t, "node-3", func() {
		r.Apply(strings.Replace(kube.WorkloadManifest("ReplicaSet", "web", "replicas: 4", "", "sleep 6000"), "command:", `readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 3, periodSeconds: 1}, command:`, 1))
		r.AwaitPods("web", 4, kube.IsReady)
	})
	r.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 3, selector: {matchLabels: {app: web}}}}`)
	var mu sync.Mutex
	serving, fewest := sets.New(r.AwaitPods("web", 4, kube.IsReady)...), 4
	r.FollowPods(func(change watch.Event) {
		mu.Lock()
		defer mu.Unlock()
		if pod, isPod := change.Object.(*corev1.Pod); isPod {
			serving.Delete(pod.UID)
			if change.Type != watch.Deleted && pod.DeletionTimestamp == nil && kube.IsReady(*pod) {
				serving.Insert(pod.UID)
			}
			fewest = min(fewest, len(serving))
		}
	})

	r.Preset("p", `selector: {}, repair: {missed: Always}, env: [{name: A, value: a}]`)
	r.AwaitEvent("ReplicaSet/web", "RepairEvicted", "")
	drain(t, "node-3")
	r.AwaitPods("web", 4, kube.RunsWith("a"))
	require.NotContains(t, nodesOf(r.Pods(t, "web")), "node-3")
	mu.Lock()
	defer mu.Unlock()
	require.Equal(t, 3, fewest)
}
