package e2e

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/backstage"
	"github.com/podsteward/podsteward/test/kube"
)

// reapply applies a manifest as a self-healing deployer does, without pause, until the returned function is called.
func reapply(t *testing.T, r *kube.Rollout, manifest string, flags ...string) (stop func()) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "manifest.yaml")
	require.NoError(t, os.WriteFile(file, []byte("---\n"+strings.ReplaceAll(manifest, "\t", " ")), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() {
		done <- wait.PollUntilContextCancel(ctx, 300*time.Millisecond, true, func(context.Context) (bool, error) {
			_, err := r.Try("kubectl", append([]string{"apply", "--namespace", r.Name, "--filename", file}, flags...)...)
			return false, err
		})
	}()
	return func() {
		cancel()
		require.ErrorIs(t, <-done, context.Canceled)
	}
}

func TestARevertSurvivesSelfHealing(t *testing.T) {
	t.Parallel()
	const forgetful = ", revisionHistoryLimit: 0"
	for name, c := range map[string]struct{ spec, version, flag string }{
		"on the server":             {kube.Rolling, "fail-post", "--server-side"},
		"on the client":             {kube.NoSurge, "fail-post", "--server-side=false"},
		"with no history":           {kube.Rolling + forgetful, "fail-post", "--server-side=false"},
		"recreated with no history": {kube.Recreate + forgetful, "fail-post", "--server-side"},
		"in mid with no history":    {kube.Recreate + forgetful, "fail-mid", "--server-side=false"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := cluster.NewRollout(t, c.spec, kube.AllStages+`, revertOnPostFailure: true, version: "1"`)
			stop := reapply(t, r, r.Deployment("1", ""), c.flag)
			r.AwaitServing("1", 2)
			stop()

			stop = reapply(t, r, r.Deployment(c.version, v1.HooksAnnotation+": h@1"), c.flag)
			r.AwaitEvent("Deployment/web", "RolloutReverted", "failed")
			r.AwaitServing("1", 2)
			r.Kubectl("wait", "deploy/web", "--for=jsonpath={.spec.template.spec.containers[0].env[0].value}="+c.version, "--timeout=2m")
			r.Kubectl("wait", "rollouthook/h", "--for=condition=Stalled", "--timeout=2m")
			r.AwaitServing("1", 2)
			stop()
			require.Len(t, r.PodsSeen("1", "app"), 4, "the good pods were made once more, and no more")
			require.Len(t, r.PodsSeen(c.version, "pre"), 1)
			require.Len(t, strings.Fields(r.Kubectl("get", "hookruns", "--output=name")), 1)

			stop = reapply(t, r, r.Deployment("2", v1.HooksAnnotation+": h@1"), c.flag)
			r.AwaitHookRun(2, v1.HookSucceeded)
			stop()
			r.Kubectl("wait", "rollouthook/h", "--for=condition=Ready", "--timeout=2m")
		})
	}
}

func TestAFailedReleaseStaysHeldThroughScalingToZeroAndARestart(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling+", revisionHistoryLimit: 0", kube.AllStages+`, version: "1"`)
	r.DeployPlain("1")
	r.Apply(r.Deployment("fail-pre", v1.HooksAnnotation+": h@1"))
	r.AwaitHookRun(1, v1.HookFailed)
	for _, replicas := range []int{0, 2} {
		r.Kubectl("scale", "deploy/web", "--replicas", strconv.Itoa(replicas))
		r.AwaitServing("1", replicas)
	}
	r.Kubectl("rollout", "restart", "deploy/web")
	r.Kubectl("wait", "hookruns", "--all", "--for=jsonpath={.status.revision}=3", "--timeout=2m")
	r.AwaitServing("1", 2)
	require.Len(t, r.PodsSeen("fail-pre", "pre"), 1)
}

func TestARestoredTemplateIsInNobodysWay(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Recreate, kube.AllStages+`, version: "1"`)
	r.DeployPlain("1")
	r.Apply(r.Deployment("fail-mid", v1.HooksAnnotation+": h@1"))
	r.Kubectl("wait", "deploy/web", "--for=jsonpath={.spec.template.spec.containers[0].env[0].value}=1", "--timeout=2m")
	r.AwaitServing("1", 2)
	stop := reapply(t, r, r.Deployment("2", v1.HooksAnnotation+": h@1"), "--server-side")
	r.AwaitHookRun(2, v1.HookSucceeded)
	stop()
}

func TestAHoldIsQuietAndItsDeadlineFires(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ strategy, held string }{
		"RollingUpdate": {kube.Rolling, "2-wait-pre"}, "Recreate": {kube.Recreate, "2-wait-pre"}, "a rollback": {kube.Rolling, "0-wait-pre"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := cluster.NewRollout(t, c.strategy+", progressDeadlineSeconds: 20", kube.AllStages+", onRollback: Run")
			r.DeployPlain("0-wait-pre")
			r.DeployPlain("1")
			r.Deploy(c.held)
			r.AwaitStep(c.held, "pre")
			// By now the controller has dealt with the new template, which takes some dozens of requests.
			began := time.Now()
			timedOut := `--for=jsonpath={.status.conditions[?(@.type=="Progressing")].reason}=ProgressDeadlineExceeded`
			r.Kubectl("wait", "deploy/web", timedOut, "--timeout=2m")

			requests, err := backstage.RequestsBy(filepath.Join(filepath.Dir(cluster.Kubeconfig), "audit.log"), func(user string) bool { return user == backstage.DeploymentController })
			require.NoError(t, err)
			requests = slices.DeleteFunc(requests, func(q backstage.Request) bool { return q.ObjectRef.Namespace != r.Name })
			require.NotEmpty(t, requests, "the audit log lacks the controller")
			requests = slices.DeleteFunc(requests, func(q backstage.Request) bool { return q.Received.Before(began) })
			t.Logf("%d requests in the %s of the hold", len(requests), time.Since(began).Round(time.Second))
			require.Less(t, len(requests), 20, "in a loop it makes that many each second")

			r.LetGo(c.held, "pre")
			r.AwaitHookRun(1, v1.HookSucceeded)
			r.Kubectl("rollout", "status", "deploy/web", "--timeout=2m")
		})
	}
}

func TestAStepOutlastsARestartAPresetsRepairAndAnAttemptToDeleteItsRun(t *testing.T) {
	t.Parallel()
	const version = "wait-pre-wait-post"
	r := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	r.DeployPlain("1")
	r.Deploy(version)
	r.AwaitStep(version, "pre")
	_, err := r.Try("kubectl", "delete", "hookruns", "--all", "--namespace", r.Name)
	require.ErrorContains(t, err, "would run again")
	r.Kubectl("rollout", "restart", "deploy/web")
	r.Kubectl("wait", "hookruns", "--all", "--for=jsonpath={.status.revision}=3", "--timeout=2m")
	r.LetGo(version, "pre")

	r.AwaitStep(version, "post")
	r.Preset("late", "selector: {matchLabels: {app: web}}, env: [{name: A, value: a}], repair: {missed: Always}")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Contains(c, r.Run(c, "kubectl", "get", "events", "--namespace", r.Name), "the hooks of its workload are running")
	})
	r.LetGo(version, "post")
	require.Len(t, r.AwaitHookRun(1, v1.HookSucceeded).Status.Steps[0].Tries, 1)
}

func TestSerialStepsRunOneDeploymentAtATime(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, "concurrency: Serial, pre: ["+kube.Step("pre", "")+"]")
	r.Deploy("a-wait-pre")
	r.AwaitStep("a-wait-pre", "pre")
	r.Apply(strings.ReplaceAll(r.Deployment("b", v1.HooksAnnotation+": h"), "web", "worker"))
	r.AwaitEvent("Deployment/worker", "RolloutHeld", "Serial")
	r.LetGo("a-wait-pre", "pre")
	r.Kubectl("rollout", "status", "deploy/worker", "--timeout=2m")
	r.RequireOrder("a-wait-pre pre ended", "b pre created")
}

func TestAStepHasTheContainersThatItKeepsAndSurvivesAnEviction(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, "", `pre: [{name: pre, keepContainers: [fetch, proxy], onDisruption: Retry, annotations: {note: kept},
		command: [sh, -c, 'test -e /shared/secret && test -e /shared/proxy && trap exit TERM && `+kube.WaitScript+`']}]`)
	const mount = `image: "busybox:1", volumeMounts: [{name: shared, mountPath: /shared}]`
	r.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {` + v1.HooksAnnotation + `: h}}, spec: {selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: 1, volumes: [{name: shared, emptyDir: {}}],
		initContainers: [{name: fetch, command: [touch, /shared/secret], ` + mount + `}],
		containers: [{name: app, command: [sleep, "3600"], env: [{name: VERSION, value: "1"}], ` + mount + `},
		{name: proxy, command: [sh, -c, "sleep 2; touch /shared/proxy; sleep 3600"], readinessProbe: {exec: {command: [test, -e, /shared/proxy]}, periodSeconds: 1}, ` + mount + `}]}}}}`)
	r.Kubectl("delete", "pod", r.AwaitStep("1", "pre"), "--wait=false")
	var second *corev1.Pod
	kube.Eventually(t, func(c *assert.CollectT) {
		pods := r.PodsSeen("1", "pre")
		at := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return strings.HasSuffix(pod.Name, "-2") && kube.IsReady(*pod) })
		require.GreaterOrEqual(c, at, 0)
		second = pods[at]
	})
	require.Equal(t, "kept", second.Annotations["note"])
	r.EndWait(second.Name)
	r.AwaitHookRun(1, v1.HookSucceeded)
}

func TestHooksStatusSaysWhyTheNewPodsDoNotComeUp(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, `pre: [{name: pre, image: "busybox:1", command: ["true"]}]`)
	r.Apply(strings.Replace(r.Deployment("1", v1.HooksAnnotation+": h"), "command: [sh,", "command: [absent,", 1))
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Regexp(c, "New pods: +CommandNotFound", r.Run(c, kube.Podsteward, "hooks", "status", "deploy/web", "--namespace", r.Name, "--watch=false"))
	})
}
