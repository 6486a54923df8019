package e2e

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/test/kube"
)

func TestHooksRunInOrder(t *testing.T) {
	t.Parallel()
	for name, strategy := range map[string]string{"RollingUpdate": kube.Rolling, "no surge": kube.NoSurge, "Recreate": kube.Recreate} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := cluster.NewRollout(t, strategy, kube.AllStages)
			r.DeployPlain("1")
			// The first has the opt-in and the template in one apply.
			for i, versions := range [][2]string{{"1", "2"}, {"2", "3"}} {
				old, next := versions[0], versions[1]
				r.Deploy(next)
				r.Steer("status")
				require.Equal(t, "ReplicaSet", r.AwaitHookRun(int64(i+1), v1.HookSucceeded).OwnerReferences[0].Kind)
				r.RequireOrder(next+" pre ended", old+" app stopping")
				r.RequireOrder(next+" pre ended", next+" app created")
				r.RequireOrder(next+" app ready", next+" post created")
				r.RequireOrder(old+" app ended", next+" post created")
				if strategy == kube.Recreate {
					r.RequireOrder(old+" app ended", next+" mid created")
					r.RequireOrder(next+" mid ended", next+" app created")
				} else {
					require.Empty(t, r.PodsSeen(next, "mid"))
				}
			}
		})
	}
}

func TestHooksOnFirstCreationWaitForTheirDefinitionAndGetPresets(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Recreate, "")
	r.Preset("by-label", "selector: {matchLabels: {app: web}}, env: [{name: A, value: a}]")
	r.Preset("by-owner", "owner: {kind: Deployment, name: web}, env: [{name: B, value: b}]")
	r.Deploy("1")
	r.AwaitEvent("Deployment/web", "RolloutHeld", `until RolloutHook "h" exists`)
	require.Equal(t, diagnose.RolloutHeld, causes(t, r.Namespace, "deploy/web")["Deployment/web"])
	r.Apply(kube.Manifest("RolloutHook", "h", kube.AllStages))
	r.AwaitHookRun(1, v1.HookSucceeded)
	r.RequireOrder("1 pre ended", "1 mid created")
	r.RequireOrder("1 mid ended", "1 app created")
	pod := r.PodsSeen("1", "pre")[0]
	require.Equal(t, map[string]string{"VERSION": "1", "A": "a", "B": "b"}, kube.Env(pod))
	require.NotContains(t, pod.Labels, "app")
	logs, err := r.Hooks("logs")
	require.NoError(t, err)
	require.Contains(t, logs, "step mid of 1")
}

func TestAHookWhosePodIsRefusedSaysSoAndGoesOn(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, `pre: [`+kube.Step("pre", "")+`]`)
	r.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {pods: "0"}}}`)
	// Only the first refusal gets an Event, and until admission has the quota's status it gives another reason.
	kube.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, r.TryApply(kube.PodManifest("name: probe", "true"), client.DryRunAll).Err, "exceeded quota")
	})
	r.Deploy("wait-pre")
	r.AwaitEvent("Deployment/web", "HookPodRefused", "The pod of the pre hook pre is refused: forbidden: exceeded quota")
	require.Equal(t, diagnose.PodCreationRefused, causes(t, r.Namespace, "deploy/web")["Deployment/web"])
	require.Contains(t, r.Run(t, kube.Podsteward, "hooks", "status", "deploy/web", "--namespace", r.Name, "--watch=false"), "raise ResourceQuota "+r.Name+"/none")

	r.Kubectl("delete", "resourcequota/none")
	r.AwaitStep("wait-pre", "pre")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, "Running", r.Run(c, "kubectl", "get", "hookruns", "--namespace", r.Name, "--output=jsonpath={.items[*].status.conditions[*].reason}"))
	})
	require.Empty(t, causes(t, r.Namespace, "deploy/web"))
	r.LetGo("wait-pre", "pre")
	require.Len(t, r.AwaitHookRun(1, v1.HookSucceeded).Status.Steps[0].Tries, 1)
}

func TestAHeldDeploymentScalesAndCanBeUndone(t *testing.T) {
	t.Parallel()
	for name, strategy := range map[string]string{"no surge": kube.NoSurge, "Recreate": kube.Recreate} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := cluster.NewRollout(t, strategy, kube.AllStages+", onRollback: Run")
			r.DeployPlain("0")
			r.DeployPlain("1")
			r.Deploy("1")
			r.Kubectl("delete", "pod", r.Pods(t, "web")[0].Name, "--wait=false")
			r.Deploy("wait-pre")
			r.AwaitStep("wait-pre", "pre")
			for _, replicas := range []int{3, 1, 0, 2} {
				r.Kubectl("scale", "deploy/web", "--replicas", strconv.Itoa(replicas))
				r.AwaitServing("1", replicas)
			}
			_, err := r.Try("kubectl", "rollout", "status", "deploy/web", "--namespace", r.Name, "--timeout=1s")
			require.ErrorContains(t, err, "timed out")

			r.Kubectl("rollout", "undo", "deploy/web")
			r.AwaitHookRun(1, v1.HookSuperseded)
			r.Kubectl("rollout", "status", "deploy/web", "--timeout=2m")
			r.AwaitNone("pods", "--selector="+v1.RunLabel)
			r.AwaitServing("1", 2)
			require.Empty(t, append(r.PodsSeen("1", "pre"), r.PodsSeen("wait-pre", "app")...))
		})
	}
}

func TestRollbacksAndSupersession(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	r.DeployPlain("1")
	r.Deploy("wait-pre")
	r.AwaitStep("wait-pre", "pre")
	r.Deploy("2")
	r.AwaitHookRun(1, v1.HookSuperseded)
	r.AwaitHookRun(2, v1.HookSucceeded)
	r.RequireOrder("wait-pre pre ended", "2 pre created")

	r.Deploy("1")
	require.Empty(t, r.AwaitHookRun(3, v1.HookSucceeded).Status.Steps)
	r.Apply(kube.Manifest("RolloutHook", "h", kube.AllStages+", onRollback: Run"))
	r.Kubectl("rollout", "undo", "deploy/web")
	r.AwaitHookRun(4, v1.HookSucceeded)
	require.Len(t, r.PodsSeen("2", "pre"), 2)
	require.Empty(t, r.PodsSeen("wait-pre", "app"))

	r.Kubectl("patch", "deploy/web", "--patch", `{"spec": {"revisionHistoryLimit": 0}}`)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, "2 4", r.Run(c, "kubectl", "get", "hookruns", "--namespace", r.Name, "--output=jsonpath={.items[*].spec.sequence}"))
	})
	require.Len(t, strings.Fields(r.Kubectl("get", "pods", "--selector", v1.RunLabel, "--output=name")), 4)
	r.Kubectl("delete", "deploy/web")
	r.AwaitNone("hookruns,pods")
}

func TestAFailedPreHookHoldsTheRollout(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.NoSurge, `pre: [`+kube.Step("first", "")+`, `+kube.Step("optional", "onFailure: Ignore")+`, `+kube.Step("schema", "attempts: 2")+`]`)
	const version = "fail-optional-fail-schema"
	r.DeployPlain("1")
	r.Deploy(version)
	shown, err := r.Hooks("status")
	require.ErrorContains(t, err, "exit status 1")
	require.Regexp(t, `optional +Ignored +1/1(.|\n)*schema +Failed +2/2`, shown)
	r.AwaitEvent("Deployment/web", "HookFailed", "ApplicationCrash: container app exited with code 3; its log ends: step schema of")
	require.Equal(t, []diagnose.Cause{diagnose.ApplicationCrash}, slices.Collect(maps.Values(causes(t, r.Namespace, "deploy/web"))))
	require.Len(t, r.PodsSeen("1", "app"), 2)
	r.AwaitServing("1", 2)

	// A corrected hook is taken up, and what has passed is not repeated. This one never starts.
	r.Apply(kube.Manifest("RolloutHook", "h", `pre: [`+kube.Step("first", "")+`, `+kube.Step("schema", "timeout: 20s, envFrom: [{secretRef: {name: absent}}]")+`]`))
	r.Steer("retry")
	r.AwaitEvent("Deployment/web", "HookFailed", "MissingSecret: timed out")
	r.Steer("skip")
	r.AwaitHookRun(2, v1.HookSucceeded)
	r.AwaitServing(version, 2)
	require.Len(t, r.PodsSeen(version, "first"), 1)
}

func TestAFailedMidHookBringsTheOldRevisionBack(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Recreate, kube.AllStages+", onRollback: Run")
	r.DeployPlain("1")
	r.Deploy("fail-mid")
	r.AwaitEvent("Deployment/web", "RolloutReverted", "mid hook mid failed")
	r.AwaitServing("1", 2)

	// As GitOps would.
	r.Deploy("fail-mid")
	r.Kubectl("wait", "hookruns", "--all", "--for=jsonpath={.status.revision}=4", "--timeout=2m")
	r.AwaitServing("1", 2)
	require.Len(t, r.PodsSeen("1", "app"), 4)

	r.Apply(kube.Manifest("RolloutHook", "h", `pre: [`+kube.Step("pre", "")+`], mid: [{name: mid, command: ["true"]}]`))
	r.Steer("retry")
	r.AwaitHookRun(2, v1.HookSucceeded)
	require.Len(t, r.PodsSeen("fail-mid", "pre"), 1)
	require.Empty(t, r.PodsSeen("1", "pre"))
}

func TestAFailedPostHookAndAnAbort(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	r.DeployPlain("1")
	r.Deploy("2-fail-post")
	require.False(t, r.AwaitHookRun(1, v1.HookFailed).Status.Reverted)

	r.Apply(kube.Manifest("RolloutHook", "h", kube.AllStages+", revertOnPostFailure: true"))
	r.Deploy("3-fail-post")
	r.AwaitEvent("Deployment/web", "RolloutReverted", "post hook post failed")
	r.AwaitServing("2-fail-post", 2)

	r.Deploy("wait-post")
	r.AwaitStep("wait-post", "post")
	r.Steer("abort")
	r.AwaitHookRun(3, v1.HookAborted)
	r.AwaitServing("2-fail-post", 2)
	require.Len(t, r.PodsSeen("2-fail-post", "pre"), 1)
}

func TestHelmWaitsForAHook(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, "", "")
	helm := func(version string) error {
		_, err := r.Try("helm", "upgrade", "--install", "web", "testdata/hooked", "--namespace", r.Name, "--wait", "--timeout=2m", "--set-string", "version="+version)
		return err
	}
	done := make(chan error, 1)
	for _, version := range []string{"1", "2"} {
		go func() { done <- helm(version) }()
		r.AwaitStep(version, "pre")
		require.Empty(t, done)
		r.LetGo(version, "pre")
		require.NoError(t, <-done)
		require.Equal(t, "1", r.Kubectl("get", "deploy/web", "--output=jsonpath={.status.updatedReplicas}"))
		r.RequireOrder(version+" pre ended", version+" app created")
	}
}

func TestHooksRunOnceThoughTheOperatorIsKilledInEachPhase(t *testing.T) {
	const version = "wait-pre-wait-mid-wait-post"
	r := cluster.NewRollout(t, kube.Recreate, kube.AllStages)
	r.DeployPlain("1")
	r.Deploy(version)
	for _, name := range []string{"pre", "mid", "post"} {
		r.AwaitStep(version, name)
		killLeader(t)
		r.LetGo(version, name)
	}
	r.AwaitHookRun(1, v1.HookSucceeded)
	for _, name := range []string{"pre", "mid", "post"} {
		require.Len(t, r.PodsSeen(version, name), 1)
	}
	r.RequireOrder(version+" pre ended", "1 app stopping")
	r.RequireOrder(version+" mid ended", version+" app created")
}

func TestWithoutTheOperatorOnlyNewRolloutsWait(t *testing.T) {
	waits, released, fresh := cluster.NewRollout(t, kube.Recreate, kube.AllStages), cluster.NewRollout(t, kube.NoSurge, kube.AllStages), cluster.NewRollout(t, kube.Recreate, kube.AllStages)
	fresh.DeployPlain("1")
	for _, r := range []*kube.Rollout{waits, released} {
		r.Deploy("1")
		r.AwaitHookRun(1, v1.HookSucceeded)
	}
	upgrade(t, "replicas=0")
	func() {
		defer upgrade(t)
		for _, replicas := range []int{0, 2} {
			waits.Kubectl("scale", "deploy/web", "--replicas", strconv.Itoa(replicas))
			waits.AwaitServing("1", replicas)
		}
		waits.Deploy("2")
		waits.Kubectl("scale", "deploy/web", "--replicas=3")
		waits.AwaitServing("1", 3)
		require.ErrorContains(t, fresh.TryApply(fresh.Deployment("2", v1.HooksAnnotation+": h")).Err, "opt-in-and-recreate")

		// As the manual says.
		released.Deploy("2")
		released.Kubectl("annotate", "deploy/web", v1.HooksAnnotation+"-")
		released.Kubectl("annotate", "replicasets", "--selector=app=web", v1.HooksAnnotation+"-")
		released.Kubectl("label", "replicasets", "--selector=app=web", v1.ReleasedLabel+"-")
		released.AwaitServing("2", 2)
	}()
	waits.AwaitHookRun(2, v1.HookSucceeded)
	waits.RequireOrder("2 mid ended", "2 app created")
}

func TestARevisionThatNeverCameUpIsNotRestored(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Recreate, kube.AllStages)
	r.DeployPlain("1")
	r.Apply(strings.Replace(r.Deployment("2", v1.HooksAnnotation+": h"), "env:", `readinessProbe: {exec: {command: ["false"]}}, env:`, 1))
	r.AwaitHookRun(1, v1.HookRollingOut)
	r.Deploy("fail-pre")
	r.AwaitHookRun(2, v1.HookFailed)
	r.Steer("abort")
	r.AwaitServing("1", 2)

	// The abort is spent, although the undo brings its annotation back.
	r.Steer("skip")
	r.AwaitHookRun(2, v1.HookSucceeded)
	r.Kubectl("rollout", "undo", "deploy/web")
	r.AwaitHookRun(3, v1.HookSucceeded)
	r.AwaitHookRun(2, v1.HookSucceeded)
}

func TestAFailedRolloutThatIsReleasedByHandNoLongerCounts(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	r.DeployPlain("1")
	r.Kubectl("scale", "deploy/web", "--replicas=0")
	r.AwaitServing("1", 0)
	r.Deploy("fail-pre")
	r.AwaitHookRun(1, v1.HookFailed)
	r.AwaitServing("1", 2)

	r.DeployPlain("fail-pre")
	r.Deploy("fail-pre")
	r.AwaitHookRun(1, v1.HookSuperseded)
	require.Empty(t, causes(t, r.Namespace, "deploy/web"))
}
