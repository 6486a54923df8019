package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/test/backstage"
	"github.com/podsteward/podsteward/test/kube"
)

// withClaims gives each member a volume, whose claim never binds unless there is a PersistentVolume for it.
func withClaims(t *testing.T, r *kube.Rollout, members int) *strings.Replacer {
	t.Helper()
	for i := range members {
		name := fmt.Sprint(r.Name, "-", i)
		cluster.In(t, "").Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: ` + name + `}, spec: {storageClassName: ` + r.Name + `,
			capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /tmp}}}`)
	}
	return strings.NewReplacer("env: [", "volumeMounts: [{name: data, mountPath: /data}], env: [", "serviceName:",
		`volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: `+r.Name+`, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}], serviceName:`)
}

func TestAStatefulSetIsHeldFromItsCreationAndKeepsItsClaims(t *testing.T) {
	t.Parallel()
	r := cluster.NewStatefulRollout(t, "", `version: "1", pre: [`+kube.Step("pre", "")+`, {name: look, volumes: [data], command: [test, -e, /data]}], post: [`+kube.Step("post", "")+`]`)
	claims := withClaims(t, r, 2)
	const first, second = "1-wait-pre", "2-wait-pre"
	r.Apply(claims.Replace(r.Deployment(first, v1.HooksAnnotation+": h@1")))
	r.AwaitStep(first, "pre")
	require.Empty(t, causes(t, r.Namespace, r.Web()), "a hold is no fault")
	r.LetGo(first, "pre")
	r.AwaitHookRun(1, v1.HookSucceeded)
	r.RequireOrder(first+" pre ended", first+" app created")
	require.Empty(t, hook.ClaimsOf(r.PodsSeen(first, "pre-pre")[0]))
	require.Equal(t, []string{"data-web-0"}, hook.ClaimsOf(r.PodsSeen(first, "look")[0]))

	r.Preset("p", "selector: {matchLabels: {app: web}}, "+envA)
	r.Apply(claims.Replace(strings.Replace(r.Deployment(second, v1.HooksAnnotation+": h@1"), "containers: [", `volumes: [{name: cache, emptyDir: {}}], containers: [`, 1)))
	r.AwaitStep(second, "pre")
	r.Kubectl("delete", "pod/web-1")
	r.AwaitServing(first, 2)
	again := r.Pods(t, "web")[1]
	require.Equal(t, []string{"data-web-1"}, hook.ClaimsOf(&again))
	require.Equal(t, "a", kube.Env(&again)["A"])
	require.Empty(t, r.PodsSeen(second, "app"))
	r.LetGo(second, "pre")
	r.AwaitHookRun(2, v1.HookSucceeded)
	r.RequireOrder(first+" app ended", second+" post created")
}

func TestAHeldStatefulSetScalesIsQuietAndCanBeUndone(t *testing.T) {
	t.Parallel()
	r := cluster.NewStatefulRollout(t, "", kube.AllStages)
	r.DeployPlain("1")
	r.Deploy("wait-pre")
	r.AwaitStep("wait-pre", "pre")
	began := time.Now()
	_, err := r.Try("kubectl", "rollout", "status", r.Web(), "--namespace", r.Name, "--timeout=10s")
	require.ErrorContains(t, err, "timed out")
	requests, err := backstage.RequestsBy(filepath.Join(filepath.Dir(cluster.Kubeconfig), "audit.log"), func(user string) bool { return user == backstage.StatefulSetController })
	require.NoError(t, err)
	requests = slices.DeleteFunc(requests, func(q backstage.Request) bool { return q.ObjectRef.Namespace != r.Name })
	require.NotEmpty(t, requests, "the audit log lacks the controller")
	requests = slices.DeleteFunc(requests, func(q backstage.Request) bool { return q.Received.Before(began) })
	t.Logf("%d requests in the %s of the hold", len(requests), time.Since(began).Round(time.Second))
	require.Less(t, len(requests), 10)
	require.Len(t, r.PodsSeen("1", "app"), 2)

	for _, replicas := range []int{3, 0, 2} {
		r.Kubectl("scale", r.Web(), "--replicas", strconv.Itoa(replicas))
		r.AwaitServing("1", replicas)
	}
	r.Kubectl("rollout", "undo", r.Web())
	r.AwaitHookRun(1, v1.HookSuperseded)
	r.Kubectl("rollout", "status", r.Web(), "--timeout=2m")
	require.Empty(t, append(r.PodsSeen("1", "pre"), r.PodsSeen("wait-pre", "app")...))
}

func TestAStatefulSetsRevertSurvivesSelfHealing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spec, flag string }{
		"on the server with no history": {"revisionHistoryLimit: 0", "--server-side"},
		"on the client in parallel":     {"podManagementPolicy: Parallel", "--server-side=false"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := cluster.NewStatefulRollout(t, c.spec, kube.AllStages+`, revertOnPostFailure: true, version: "1"`)
			stop := reapply(t, r, r.Deployment("1", ""), c.flag)
			r.AwaitServing("1", 2)
			stop()

			stop = reapply(t, r, r.Deployment("fail-post", v1.HooksAnnotation+": h@1"), c.flag)
			r.AwaitEvent(r.Web(), "RolloutReverted", "failed")
			r.AwaitServing("1", 2)
			r.Kubectl("wait", "rollouthook/h", "--for=condition=Stalled", "--timeout=2m")
			stop()
			require.Len(t, r.PodsSeen("1", "app"), 4, "the good pods were made once more, and no more")
			require.Len(t, r.PodsSeen("fail-post", "app"), 2)
			require.Len(t, r.PodsSeen("fail-post", "pre"), 1)

			stop = reapply(t, r, r.Deployment("2", v1.HooksAnnotation+": h@1"), c.flag)
			r.AwaitHookRun(2, v1.HookSucceeded)
			stop()
			r.Kubectl("wait", "rollouthook/h", "--for=condition=Ready", "--timeout=2m")
		})
	}
}

func TestAnAbortReplacesTheMemberThatIsStuck(t *testing.T) {
	t.Parallel()
	r := cluster.NewStatefulRollout(t, "", kube.AllStages+`, version: "1"`)
	r.DeployPlain("1")
	r.Apply(strings.Replace(r.Deployment("2", v1.HooksAnnotation+": h@1"), "env:", `readinessProbe: {exec: {command: ["false"]}}, env:`, 1))
	kube.Eventually(t, func(c *assert.CollectT) { require.Len(c, r.PodsSeen("2", "app"), 1) })
	r.Steer("abort")
	r.AwaitServing("1", 2)
	require.Len(t, r.PodsSeen("1", "app"), 3)
}

func TestHelmLearnsOfAStatefulSetsFailureAndGoesOnWithoutForce(t *testing.T) {
	t.Parallel()
	r, chart := cluster.NewStatefulRollout(t, "", ""), t.TempDir()
	const version = "{{ .Values.version }}"
	require.NoError(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	for name, content := range map[string]string{
		"Chart.yaml":          "{apiVersion: v2, name: web, version: 1.0.0}",
		"templates/web.yaml":  r.Deployment(version, v1.HooksAnnotation+`: "h@`+version+`"`),
		"templates/hook.yaml": kube.Manifest("RolloutHook", "h", kube.AllStages+`, revertOnPostFailure: true, version: "`+version+`"`),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(chart, name), []byte("# YAML\n"+strings.ReplaceAll(content, "\t", " ")), 0o600))
	}
	helm := func(args ...string) error {
		_, err := r.Try("helm", append(args, "--namespace", r.Name, "--wait", "--timeout=3m")...)
		return err
	}
	upgrade := func(version string, flags ...string) error {
		return helm(append([]string{"upgrade", "--install", "web", chart, "--set-string", "version=" + version}, flags...)...)
	}
	require.NoError(t, upgrade("1"))
	for _, failing := range [][]string{{"fail-pre", "--rollback-on-failure"}, {"fail-post"}} {
		err := upgrade(failing[0], failing[1:]...)
		require.ErrorContains(t, err, "hook "+strings.TrimPrefix(failing[0], "fail-")+" failed")
		require.NotContains(t, err.Error(), "deadline exceeded")
		r.AwaitServing("1", 2)
	}
	require.NoError(t, helm("rollback", "web", "1"))
	require.NoError(t, upgrade("2"))
	r.AwaitServing("2", 2)
	require.Len(t, r.PodsSeen("1", "pre"), 1)
}

func TestWithoutTheOperatorAStatefulSetReplacesItsPodsAndHoldsItsRollout(t *testing.T) {
	held, plain := cluster.NewStatefulRollout(t, "", kube.AllStages), cluster.NewStatefulRollout(t, "", "")
	plain.DeployPlain("1")
	held.Deploy("1")
	held.AwaitHookRun(1, v1.HookSucceeded)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.NotContains(c, cluster.Run(c, "kubectl", "get", "mutatingwebhookconfiguration/podsteward", "--output=jsonpath={.webhooks[*].name}"), "until-")
	})
	upgrade(t, "replicas=0")
	defer upgrade(t)
	held.Kubectl("delete", "pod/web-1")
	held.AwaitServing("1", 2)
	held.Kubectl("set", "env", held.Web(), "VERSION=2")
	held.AwaitEvent(held.Web(), "FailedDelete", "statefulsets.hooks")
	plain.DeployPlain("2")
	_, err := plain.Try("kubectl", "annotate", plain.Web(), "--namespace", plain.Name, v1.HooksAnnotation+"=h")
	require.ErrorContains(t, err, "opt-in-statefulset")
	held.AwaitServing("1", 2)

	// As the manual says.
	held.Kubectl("annotate", held.Web(), v1.HooksAnnotation+"-")
	held.Kubectl("patch", held.Web(), "--patch", `{"spec": {"template": {"metadata": {"labels": {"`+v1.ReleasedLabel+`": "by-hand"}}}}}`)
	held.Kubectl("label", "pods", "--selector=app=web", v1.ReleasedLabel+"=by-hand")
	held.AwaitServing("2", 2)
}

func TestACorrectedTemplateReplacesTheMemberThatCannotStart(t *testing.T) {
	t.Parallel()
	r := cluster.NewStatefulRollout(t, "", kube.AllStages+`, version: "1"`)
	r.DeployPlain("1")
	r.Apply(strings.Replace(r.Deployment("2", v1.HooksAnnotation+": h@1"), "env:", `envFrom: [{secretRef: {name: missing}}], env:`, 1))
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Contains(c, r.Run(c, "kubectl", "get", "pods", "--namespace", r.Name), "CreateContainerConfigError")
	})
	r.Apply(r.Deployment("3", v1.HooksAnnotation+": h@1"))
	r.AwaitHookRun(2, v1.HookSucceeded)
	r.AwaitServing("3", 2)
}
