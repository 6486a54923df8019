package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/test/kube"
)

func waitFor(ns *kube.Namespace, args ...string) ending {
	return start(ns, kube.Podsteward, append([]string{"wait", "--timeout=2m"}, args...)...)()
}

// following starts podsteward wait, and returns when its progress has said something.
func following(t *testing.T, ns *kube.Namespace, until string, args ...string) func() ending {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), kube.Podsteward, append([]string{"wait", "--timeout=2m", "--kubeconfig", ns.Kubeconfig, "--namespace", ns.Name}, args...)...) //nolint:gosec // The arguments are the test's.
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	lines, said := bufio.NewScanner(output), ""
	for !strings.Contains(said, until) {
		require.True(t, lines.Scan(), "it ended without saying %q:\n%s", until, said)
		said += lines.Text() + "\n"
	}
	return func() ending {
		for lines.Scan() {
			said += lines.Text() + "\n"
		}
		_ = cmd.Wait()
		return ending{status: cmd.ProcessState.ExitCode(), output: said}
	}
}

// asViewer returns the flag for a user who has only the role view, in one namespace.
func asViewer(ns *kube.Namespace) string {
	ns.Bind("view", "viewer")
	return "--as=viewer"
}

func tryAsViewer(t *testing.T, tr trial) ending {
	ns := cluster.NewNamespace(t)
	viewer := asViewer(ns)
	ns.Apply(firstRevision)
	ns.AwaitPods("web", 1, kube.IsReady)
	for _, manifest := range tr.release(map[bool]int{true: 30, false: 600}[tr.deadline]) {
		ns.Apply(manifest)
	}
	ended := start(ns, kube.Podsteward, "wait", "deploy/web", "--timeout=3m", viewer)
	tr.meanwhile(t, ns)
	t.Log(ended().output)
	return ended()
}

func TestWaitNamesTheRootOfABadRollout(t *testing.T) {
	t.Parallel()
	together(t, badTrials(newRegistry(t, 0)), func(t *testing.T, tr trial) { tryAsViewer(t, tr).require(t, 1, tr.says...) })
}

func TestWaitSitsOutASlowRollout(t *testing.T) {
	t.Parallel()
	together(t, slowTrials(), func(t *testing.T, tr trial) { tryAsViewer(t, tr).require(t, 0, "revision 2: rolled out to 1 pod") })
}

func job(name, spec, restartPolicy, container string) string {
	return `{apiVersion: batch/v1, kind: Job, metadata: {name: ` + name + `}, spec: {template: {spec: {restartPolicy: ` + restartPolicy +
		`, terminationGracePeriodSeconds: 1, containers: [{name: app, image: "busybox:1", ` + container + `}]}}, ` + spec + `}}`
}

func TestWaitFollowsEachKindOfAReleaseAFileOrASelector(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	viewer := asViewer(ns)
	chart := chartOf(t, deployment("web", serves, ""), workload("StatefulSet", "db", idles, ""), workload("DaemonSet", "agent", serves, ""),
		strings.Replace(deployment("idle", idles, ""), "spec: {", "spec: {replicas: 0, ", 1), job("seed", "", "Never", `command: ["true"]`), service("web", "web", toServer))
	ns.Apply(deployment("stranger", shell("exit 1"), ""))
	ns.Run(t, "helm", "install", "shop", chart, "--namespace", ns.Name)

	var answer struct {
		Result string
		Items  []struct{ Object, State string }
	}
	v := waitFor(ns, "--release=shop", "--output=json", viewer)
	v.require(t, 0)
	require.NoError(t, json.Unmarshal([]byte(v.output), &answer))
	require.Equal(t, "{Succeeded [{Deployment/idle Succeeded} {Deployment/web Succeeded} {StatefulSet/db Succeeded} {DaemonSet/agent Succeeded} {Job/seed Succeeded}]}", fmt.Sprint(answer))

	ns.Kubectl("rollout", "restart", "daemonset/agent")
	waitFor(ns, "--filename", filepath.Join(chart, "templates"), viewer).require(t, 0, "DaemonSet/agent, revision 2: rolled out to 1 pod", "Job/seed: complete")
	ns.Kubectl("label", "deploy/web", "job/seed", "tier=front")
	waitFor(ns, "--selector=tier=front", viewer).require(t, 0, "Deployment/web", "Job/seed")

	waitFor(ns, "--release=shoq").require(t, 2, `Helm release "shoq"`)
	waitFor(ns, "--selector=tier=back").require(t, 2, "has the labels tier=back")
	waitFor(ns, "deploy/web", "deploy/wen").require(t, 2, "Deployment/wen was not found")
	waitFor(ns, "deploy/web", "--as=nobody").require(t, 2, "forbidden")
}

func chartOf(t *testing.T, manifests ...string) string {
	t.Helper()
	chart := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600))
	for i, manifest := range manifests {
		// Helm takes what starts with a brace for JSON.
		inBlocks, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(manifest, "\t", " ")))
		require.NoError(t, err)
		inBlocks, err = yaml.JSONToYAML(inBlocks)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(chart, "templates", fmt.Sprint(i, ".yaml")), inBlocks, 0o600))
	}
	return chart
}

func TestWaitGivesAJobItsRetries(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Apply(job("flaky", "suspend: true, ttlSecondsAfterFinished: 0", "OnFailure", shell(`[ -e /dev/shm/ran ] && exit; touch /dev/shm/ran; exit 1`)))
	ns.Apply(job("broken", "backoffLimit: 1", "Never", shell(`echo "error: no such column"; exit 1`)))
	ns.Apply(job("restarted", "backoffLimit: 2", "OnFailure", shell(`echo "error: no such index"; exit 1`)))
	restarted := start(ns, kube.Podsteward, "wait", "job/restarted", "--timeout=2m")
	flaky := following(t, ns, "suspended", "job/flaky")
	ns.Kubectl("patch", "job/flaky", `--patch={"spec": {"suspend": false}}`)
	flaky().require(t, 0, "Job/flaky: complete")
	waitFor(ns, "job/broken").require(t, 1, "BackoffLimitExceeded", "no such column")
	restarted().require(t, 1, "BackoffLimitExceeded", "no such index")
}

func TestWaitFollowsAStatefulSetAsFarAsItsStrategyGoes(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	set := func(strategy, mode string) {
		ns.Apply(strings.Replace(workload("StatefulSet", "db", needsMode(mode)+", "+readyWhenServing, ""), "spec: {", "spec: {replicas: 2, updateStrategy: {"+strategy+"}, ", 1))
	}
	set("", "fast")
	waitFor(ns, "sts/db").require(t, 0, "rolled out to 2 pods")
	set("type: OnDelete", "slow")
	waitFor(ns, "sts/db").require(t, 0, "OnDelete keeps 2 old pods")
	set("rollingUpdate: {partition: 1}", "slow")
	waitFor(ns, "sts/db").require(t, 1, "no engine for slow")
	set("rollingUpdate: {partition: 1}", "fast")
	ns.Kubectl("set", "env", "sts/db", "MORE=1")
	ns.Kubectl("delete", "pod/db-1")
	waitFor(ns, "sts/db").require(t, 0, "rolled out to 1 pod; partition 1 keeps 1 old pod")
}

func TestWaitTellsANewerRolloutFromAScaling(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Apply(deployment("web", probed(kube.WaitScript), ""))
	ns.Apply(deployment("doomed", probed(kube.WaitScript), ""))
	web, doomed := following(t, ns, "0 of 1 new pod", "deploy/web"), following(t, ns, "0 of 1 new pod", "deploy/doomed")
	ns.Kubectl("delete", "deploy/doomed")
	ns.Kubectl("scale", "deploy/web", "--replicas=2")
	ns.Kubectl("wait", "deploy/web", "--for=jsonpath={.status.updatedReplicas}=2", "--timeout=2m")
	waitFor(ns, "deploy/web", "--timeout=4s").require(t, 2, "0 of 2 new pods ready", "timed out after 4s, still waiting for Deployment/web")
	ns.Apply(deployment("web", serves, ""))
	web().require(t, 1, "0 of 2 new pods ready", "its pod template was changed")
	doomed().require(t, 1, "deleted")
	waitFor(ns, "deploy/web").require(t, 0)
}

func TestWaitFailsARolloutThatItsHooksTookBack(t *testing.T) {
	t.Parallel()
	for kind, begin := range kindsOfRollout {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := begin(t, `version: "1", revertOnPostFailure: true, pre: [{name: settle, pause: 3s}], post: [`+kube.Step("post", "")+`]`)
			r.DeployPlain("1")
			viewer := asViewer(r.Namespace)
			r.Apply(doing(r, "fail-post", "true"))
			waitFor(r.Namespace, r.Web(), viewer).require(t, 1, "step post of fail-post", "settle")
			r.AwaitServing("1", 2)
			waitFor(r.Namespace, r.Web()).require(t, 1, "its rollout was reverted")
			r.Steer("skip")
			waitFor(r.Namespace, r.Web()).require(t, 0, "its hooks have passed")
		})
	}
}

func TestWaitGivesTheRootOfARolloutThatWasRevertedForBeingStuck(t *testing.T) {
	t.Parallel()
	r := cluster.NewStatefulRollout(t, "", guard)
	r.DeployPlain("1")
	r.Apply(strings.Replace(doing(r, "2", "true"), "env: [", "envFrom: [{secretRef: {name: absent}}], env: [", 1))
	waitFor(r.Namespace, r.Web()).require(t, 1, "Root: Secret/absent", "its rollout was reverted")
}

func TestWaitGivesUpOnEachKindWhosePodsAreRefused(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	const absent = "serviceAccountName: absent"
	endings := map[string]func() ending{}
	for target, manifest := range map[string]string{
		"sts/db": workload("StatefulSet", "db", idles, absent), "ds/agent": workload("DaemonSet", "agent", idles, absent), "job/seed": job("seed", "", "Never, "+absent, idles),
	} {
		ns.Apply(manifest)
		endings[target] = start(ns, kube.Podsteward, "wait", target, "--timeout=2m")
	}
	for _, ended := range endings {
		ended().require(t, 1, "ServiceAccountMissing")
	}
}

func TestWaitFailsARolloutThatIsAborted(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, `pre: [`+kube.Step("pre", "")+`]`)
	r.DeployPlain("1")
	r.Deploy("wait-pre")
	ended := following(t, r.Namespace, "pre hook", "deploy/web")
	r.Steer("abort")
	waitFor(r.Namespace, "deploy/web").require(t, 1, "aborted")
	ended().require(t, 1, "aborted")
}

func TestWaitSurvivesARestartOfTheAPIServer(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(deployment("web", probed(kube.WaitScript+"; "+serve), ""))
	pod := func(t require.TestingT) corev1.Pod {
		pods := ns.Pods(t, "web")
		require.True(t, len(pods) == 1 && pods[0].Status.Phase == corev1.PodRunning)
		return pods[0]
	}
	kube.Eventually(t, func(c *assert.CollectT) { pod(c) })
	ended := following(t, ns, "0 of 1 new pod", "deploy/web", asViewer(ns))
	cluster.Run(t, kube.Script, "crash", "kube-apiserver")
	kube.Eventually(t, func(c *assert.CollectT) {
		ns.Run(c, "kubectl", "exec", "--namespace", ns.Name, pod(c).Name, "--", "touch", "/dev/shm/go")
	})
	// The first answer after the outage may be the verdict, which then is all that is said.
	ended().require(t, 0, "cannot be read, trying again", "rolled out to 1 pod")
	// The parallel tests come next, and each of the operator's caches may back off for up to a minute. New replicas have all in step.
	cluster.Run(t, "kubectl", "delete", "pods", "--all", "--namespace=podsteward")
	upgrade(t)
}
