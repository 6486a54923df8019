package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// runOnce applies checks by name, and expects each to pass, or to fail with a text among its reason, errors and log.
func runOnce(t *testing.T, ns *kube.Namespace, checks map[string][2]string) {
	t.Helper()
	for name, c := range checks {
		ns.Apply(kube.Manifest("SyntheticCheck", name, "once: true, "+c[0]))
	}
	for name, c := range checks {
		run := ns.AwaitRun(name, 1)
		told := run.Reason + ": " + strings.Join(append(run.Errors, run.Log...), "\n")
		assert.Equal(t, c[1] == "", run.Result == v1.RunPassed, "%s: %s", name, told)
		assert.Contains(t, told, c[1], name)
	}
}

func TestEachProbePassesAndFails(t *testing.T) {
	ns := cluster.NewNamespace(t, "pod-security.kubernetes.io/enforce=restricted")
	ns.ProbeAccount()
	var ca corev1.ConfigMap
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "kube-root-ca.crt"}, &ca))
	api := `address: "kubernetes.default.svc:443", caBundle: ` + strconv.Quote(ca.Data["ca.crt"])
	const page = `url: "http://podsteward.podsteward.svc/"`
	runOnce(t, ns, map[string][2]string{
		"http":       {`probe: {http: {` + page + `, body: CheckDetails}}`},
		"http-body":  {`probe: {http: {` + page + `, body: "$(KH_RUN_UUID)"}}`, `does not contain "$(KH_RUN_UUID)"`},
		"tcp":        {`probe: {tcp: {address: "podsteward.podsteward.svc:80"}}`},
		"tcp-closed": {`probe: {tcp: {address: "127.0.0.1:1"}}`, "CheckFailed: dial tcp 127.0.0.1:1: connect: connection refused"},
		"dns":        {`probe: {dns: {}}`},
		"dns-absent": {`probe: {dns: {name: absent.default.svc.cluster.local.}}`, "no such host"},
		"tls":        {`probe: {tls: {` + api + `, minDaysLeft: 0}}`},
		"tls-soon":   {`probe: {tls: {` + api + `, minDaysLeft: 36500}}`, "left, and minDaysLeft is 36500"},
		"deployment": {`probe: {deployment: {}, serviceAccountName: probe}`},
		"daemonset":  {`probe: {daemonset: {}, serviceAccountName: probe}`},
		"no-rights":  {`probe: {daemonset: {}}`, "bound to ClusterRole podsteward-probe"},
	})
	ns.AwaitNone("pods,deployments,daemonsets,services")
}

func TestWorkloadProbesExplainPodsThatDoNotStart(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.ProbeAccount()
	ns.Preset("broken", `selector: {matchExpressions: [{key: podsteward.io/probe, operator: Exists}]}, envFrom: [{secretRef: {name: absent}}]`)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.NotEmpty(c, ns.Apply(kube.PodManifest("name: p, labels: {podsteward.io/probe: a}", "true"), client.DryRunAll).Pod(c).Spec.Containers[0].EnvFrom)
	})
	runOnce(t, ns, map[string][2]string{
		"deployment": {`probe: {deployment: {replicas: 1}, serviceAccountName: probe}`, "MissingSecret on node"},
		"daemonset":  {`probe: {daemonset: {}, serviceAccountName: probe}`, "a pod did not start on every node: 0 of 1 are ready"},
	})
	ns.AwaitNone("pods,deployments,daemonsets,services")
}

func TestCheckersOfEveryGeneration(t *testing.T) {
	ns := cluster.NewNamespace(t)
	const header = `--header "kh-run-uuid: $KH_RUN_UUID" `
	post := func(options, body, url string) string {
		return `wget -qO- "` + url + `" && wget -qO- --header "Content-Type: application/json" ` + options + `--post-data '` + body + `' "` + url + `"`
	}
	reporting := func(script string) string { return "requireReport: true, " + kube.Scripted(script) }
	// Without br_netfilter, the local cluster's Services hide the source address.
	direct := "http://" + operatorPods(t)[0].Status.PodIP + ":8082/externalCheckStatus"
	runOnce(t, ns, map[string][2]string{
		"v2-early":  {reporting(post("", `{"Errors":[],"OK":true}`, direct))},
		"v2":        {reporting(post(header, `{"Errors":["disk is slow"],"OK":false}`, "${KH_REPORTING_URL%/check}/externalCheckStatus")), "CheckFailed: disk is slow"},
		"v2-null":   {reporting(post(header, `{"Errors":null,"OK":true}`, "$KH_REPORTING_URL"))},
		"v3":        {reporting(post(header, `{"ok":false,"errors":["no quorum"],"currentUUID":""}`, "$KH_REPORTING_URL")), "no quorum"},
		"lingering": {reporting(post(header, `{"ok":true}`, "$KH_REPORTING_URL") + "; sleep 3600")},
		"silent":    {reporting(`test "$KH_POD_NAMESPACE" = ` + ns.Name + ` -a "$KH_CHECK_RUN_DEADLINE" -gt "$(date +%s)"`), "NoReport"},
		"crash":     {"timeout: 1h, " + kube.Scripted("echo no database; exit 3"), "exited with code 3\nno database"},
		"no-image":  {`timeout: 1h, template: {spec: {containers: [{name: a, image: "absent:1", imagePullPolicy: Never}]}}`, "ImageNotFound"},
		"sidecar":   {strings.Replace(kube.Scripted("true"), "}]}}", `}, {name: proxy, image: "busybox:1", command: [sleep, "3600"]}]}}`, 1)},
	})
	ns.AwaitNone("pods")
	require.True(t, ns.AwaitRun("lingering", 1).Lingered)

	_, err := cluster.Try(kube.Podsteward, "checks", "run", "v3", "--namespace", ns.Name)
	require.ErrorContains(t, err, "exit status 1")
	require.Contains(t, cluster.Run(t, kube.Podsteward, "checks", "run", "v2-null", "--namespace", ns.Name), "v2-null passed in")
	require.Regexp(t, `v3 +Failing +FF .*no quorum`, cluster.Run(t, kube.Podsteward, "checks", "--namespace", ns.Name))
}

func TestWhatACrashedCheckCreatedGoesWithIt(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.ProbeAccount()
	// A probe whose pods never get ready, because a preset makes them wait, is killed while it owns a DaemonSet.
	ns.Preset("wait", `selector: {matchExpressions: [{key: podsteward.io/probe, operator: Exists}]}, initContainers: [{name: wait, image: "busybox:1", command: [sleep, "3600"], securityContext: {runAsUser: 1}}]`)
	ns.Apply(kube.Manifest("SyntheticCheck", "c", `once: true, probe: {daemonset: {}, serviceAccountName: probe}`))
	pod := ns.AwaitChecker("c", 1)
	kube.Eventually(t, func(c *assert.CollectT) {
		cluster.Run(c, "kubectl", "get", "daemonset/probe-"+pod.Name, "--namespace", ns.Name)
		require.NoError(c, cluster.Signal(t.Context(), client.ObjectKeyFromObject(pod), "SIGKILL"))
	})
	require.Equal(t, "ApplicationCrash", ns.AwaitRun("c", 1).Reason)
	ns.AwaitNone("pods,daemonsets")
}

func TestARunOutlivesItsLeaderAndIsRepeatedAfterAnEviction(t *testing.T) {
	ns := cluster.NewNamespace(t)
	c := ns.Apply(kube.Manifest("SyntheticCheck", "c", "interval: 1h, requireReport: true, "+kube.Scripted(
		`until [ -e /dev/shm/go ]; do sleep 0.2; done; until timeout 3 wget -qO- --header "kh-run-uuid: $KH_RUN_UUID" --post-data '{"OK":true}' $KH_REPORTING_URL; do sleep 1; done`)))
	resident := ns.Apply(residentCheck("resident", `dns: {}`))
	// An eviction first marks the pod, and the operator may have removed it by the time that the eviction does.
	require.NoError(t, client.IgnoreNotFound(cluster.SubResource("eviction").Create(t.Context(), ns.AwaitChecker("c", 1), &policyv1.Eviction{})))
	require.Equal(t, v1.RunInterrupted, ns.AwaitRun("c", 1).Result)

	pod := ns.AwaitRunning("c", 2)
	awaitCheck(t, ns, "resident", "Healthy Passed", "")
	killLeader(t)
	ns.EndWait(pod.Name)
	require.Equal(t, v1.RunPassed, ns.AwaitRun("c", 2).Result)
	status := ns.Check(t, "c").Status
	require.Equal(t, []int64{2, 1, 0}, []int64{status.RunCount, status.Successes.Total, status.Failures.Total})

	cluster.Run(t, kube.Podsteward, "checks", "run", "resident", "--namespace", ns.Name)
	status = ns.Check(t, "resident").Status
	require.Equal(t, []int64{status.RunCount, 0}, []int64{status.Successes.Total, status.Failures.Total})
	require.Equal(t, "100.00", status.Uptime.Month)
	require.NoError(t, cluster.Delete(t.Context(), resident.Object))

	cluster.Run(t, "kubectl", "annotate", "check/c", "--namespace", ns.Name, v1.RunRequestAnnotation+"=again")
	ns.AwaitChecker("c", 3)
	require.NoError(t, cluster.Delete(t.Context(), c.Object))
	ns.AwaitNone("pods")
}

func TestTheChartsOwnChecks(t *testing.T) {
	own := cluster.In(t, "podsteward")
	upgrade(t, "checks.dns.enabled=true", "checks.deployment.enabled=true", "checks.daemonset.enabled=true")
	for _, name := range []string{"dns", "deployment", "daemonset"} {
		run := own.AwaitRun(name, 1)
		assert.Equal(t, v1.RunPassed, run.Result, run.Errors)
	}
	upgrade(t)
	own.AwaitNone("checks")
}
