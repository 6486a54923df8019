package upgrade

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// requirePodsSeen counts the pods that a version has ever had: the app's, and each step's.
func requirePodsSeen(t *testing.T, r *kube.Rollout, version string, want map[string]int) {
	t.Helper()
	seen := map[string]int{}
	for role := range want {
		seen[role] = len(r.PodsSeen(version, role))
	}
	require.Equal(t, want, seen, "the pods of version %s", version)
}

func runningStep(stage, strategy string) scenario {
	return func(t *testing.T, upgrade func(...*kube.Namespace)) {
		version := "wait-" + stage
		r := cluster.NewRollout(t, strategy, kube.AllStages)
		r.DeployPlain("1")
		r.Deploy(version)
		pod := r.AwaitStep(version, stage)

		upgrade(r.Namespace)

		r.LetGo(version, stage)
		r.Steer("status")
		steps := r.AwaitHookRun(1, v1.HookSucceeded).Status.Steps
		step := steps[slices.IndexFunc(steps, func(step v1.StepRun) bool { return step.Name == stage })]
		require.Len(t, step.Tries, 1)
		require.Equal(t, pod, step.Tries[0].Pod)
		r.AwaitServing(version, 2)
		r.RequireOrder(version+" pre ended", "1 app stopping")
		requirePodsSeen(t, r, "1", map[string]int{"app": 2})
		requirePodsSeen(t, r, version, map[string]int{"app": 2, "pre": 1, stage: 1, "post": 1})
	}
}

func failedRollout(t *testing.T, upgrade func(...*kube.Namespace)) {
	const version = "fail-schema"
	first := kube.Step("first", "")
	r := cluster.NewRollout(t, kube.NoSurge, "pre: ["+first+", "+kube.Step("schema", "attempts: 2")+"]")
	r.DeployPlain("1")
	r.Deploy(version)
	failed := r.AwaitHookRun(1, v1.HookFailed)

	upgrade(r.Namespace)

	shown, err := r.Hooks("status")
	require.ErrorContains(t, err, "exit status 1")
	require.Regexp(t, `schema +Failed +2/2`, shown)
	requirePodsSeen(t, r, version, map[string]int{"app": 0, "first": 1, "schema": 2})

	r.Apply(kube.Manifest("RolloutHook", "h", "pre: ["+first+`, {name: schema, command: ["true"]}]`))
	r.Steer("retry")
	require.Equal(t, failed.Name, r.AwaitHookRun(2, v1.HookSucceeded).Spec.RetryOf)
	r.AwaitServing(version, 2)
	requirePodsSeen(t, r, version, map[string]int{"app": 2, "first": 1, "schema": 3})
}

func revertedRollout(t *testing.T, upgrade func(...*kube.Namespace)) {
	const version = "fail-mid"
	r := cluster.NewRollout(t, kube.Recreate, kube.AllStages)
	r.DeployPlain("1")
	r.Deploy(version)
	r.AwaitEvent("Deployment/web", v1.ReasonRolloutReverted, "")
	r.AwaitServing("1", 2)

	upgrade(r.Namespace)

	// As GitOps would.
	r.Deploy(version)
	r.Kubectl("wait", "hookruns", "--all", "--for=jsonpath={.status.revision}=4", "--timeout=2m")
	r.AwaitHookRun(1, v1.HookFailed)
	requirePodsSeen(t, r, version, map[string]int{"app": 0, "pre": 1, "mid": 1})

	r.Steer("skip")
	r.AwaitHookRun(1, v1.HookSucceeded)
	r.AwaitServing(version, 2)
	requirePodsSeen(t, r, version, map[string]int{"app": 2, "pre": 1, "mid": 1, "post": 1})
}

func finishedRollout(t *testing.T, upgrade func(...*kube.Namespace)) {
	r := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	r.Deploy("1")
	finished := r.AwaitHookRun(1, v1.HookSucceeded)

	upgrade(r.Namespace)

	r.Kubectl("scale", "deploy/web", "--replicas=3")
	r.AwaitServing("1", 3)
	r.Deploy("2")
	r.AwaitHookRun(2, v1.HookSucceeded)
	require.Equal(t, finished.Status.Steps, r.AwaitHookRun(1, v1.HookSucceeded).Status.Steps)
	requirePodsSeen(t, r, "2", map[string]int{"pre": 1, "post": 1})

	// What served under the release is still known to have served.
	r.Deploy("1")
	require.True(t, r.AwaitHookRun(3, v1.HookSucceeded).Spec.Rollback)
	requirePodsSeen(t, r, "1", map[string]int{"pre": 1, "post": 1})
}
