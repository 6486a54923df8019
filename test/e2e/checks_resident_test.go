package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// serveAPI deploys api, whose /health wants a password, and Service api.
func serveAPI(ns *kube.Namespace, replicas string) {
	ns.Apply(kube.WorkloadManifest("Deployment", "api", "replicas: "+replicas, "",
		`cd /dev/shm; echo /health:probe:open-sesame >conf; echo "{\"status\": \"ok\"}" >health; httpd -p 8080 -c conf; exec sleep 3600`))
	ns.Apply(`{apiVersion: v1, kind: Service, metadata: {name: api, labels: {checked: "yes"}}, spec: {selector: {app: api}, ports: [{port: 80, targetPort: 8080}]}}`)
}

func residentCheck(name, probe string) string {
	return kube.Manifest("SyntheticCheck", name, `runner: Resident, interval: 5s, timeout: 3s, probe: {`+probe+`}`)
}

// awaitCheck waits for a condition of a check's present generation, as in "Healthy Passed".
func awaitCheck(t *testing.T, ns *kube.Namespace, name, condition, words string) (c *v1.SyntheticCheck) {
	t.Helper()
	kind, reason, _ := strings.Cut(condition, " ")
	kube.Eventually(t, func(t *assert.CollectT) {
		c = ns.Check(t, name)
		found := meta.FindStatusCondition(c.Status.Conditions, kind)
		require.NotNil(t, found)
		require.Equal(t, reason, found.Reason, found.Message)
		require.Contains(t, found.Message, words)
	})
	return c
}

func awaitCheckRoot(t *testing.T, ns *kube.Namespace, name, cause string) (found v1.Root) {
	t.Helper()
	kube.Eventually(t, func(t *assert.CollectT) {
		roots := ns.Check(t, name).Status.Roots
		require.NotEmpty(t, roots)
		found = roots[0]
		require.Equal(t, cause, found.Cause, found.Message)
	})
	return found
}

func runners(t require.TestingT, ns *kube.Namespace) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(t, cluster.List(context.Background(), &pods, client.InNamespace(ns.Name), client.HasLabels{v1.RunnerLabel}))
	return pods.Items
}

func statusPage(t require.TestingT, ns *kube.Namespace) string {
	const service = "/api/v1/namespaces/podsteward/services/podsteward:checks/proxy/"
	return cluster.Run(t, "kubectl", "get", "--raw", service+"?namespace="+ns.Name) + cluster.Run(t, "kubectl", "get", "--raw", service+"metrics")
}

func TestResidentChecksShareAPodThatGoesWithTheLast(t *testing.T) {
	t.Parallel()
	forbidNothing(t)
	ns := cluster.NewNamespace(t)
	serveAPI(ns, "1")
	api := func(expect string) string {
		return `http: {url: "http://api/health?token=hunter2", basicAuth: {secretName: login}, expect: '` + expect + `'}`
	}
	require.ErrorContains(t, ns.TryApply(residentCheck("first", api(`json.status = "ok"`))).Err, "spec.probe.http.expect")
	first := ns.Apply(residentCheck("first", api(`json.status == "ok"`)))
	awaitCheck(t, ns, "first", "Stale MissingSecret", "login")
	ns.Kubectl("create", "secret", "generic", "login", "--from-literal=username=probe", "--from-literal=password=open-sesame")
	run := awaitCheck(t, ns, "first", "Healthy Passed", "").Status.Runs[0]
	require.True(t, run.Timings.DNS.Duration > 0 && run.Timings.FirstByte.Duration > 0, run.Timings)
	runner := runners(t, ns)[0]

	second := ns.Apply(residentCheck("second", api(`json.status == "fine"`)))
	awaitCheck(t, ns, "second", "Healthy CheckFailed", `expected json.status == "fine", but json.status is "ok"`)
	page := statusPage(t, ns)
	require.NotContains(t, page, "json.status is")
	require.NotRegexp(t, "hunter2|open-sesame", page+ns.Kubectl("get", "checks,events", "-o=jsonpath={..status}{..message}")+ns.Kubectl("logs", runner.Name))
	require.Regexp(t, `(?s)second in .*: Failing.*Uptime: +day 0.00%.*RUN +RESULT`, cluster.Run(t, kube.Podsteward, "checks", "second", "-n", ns.Name))

	cluster.Run(t, kube.Podsteward, "checks", "silence", "second", "--for=5s", "--reason=moving", "-n", ns.Name)
	ns.AwaitEvent("SyntheticCheck/second", "CheckSilenced", "moving")
	awaitCheck(t, ns, "second", "Silenced SilenceEnded", "")
	ns.Apply(residentCheck("second", api(`status == 200`)))
	awaitCheck(t, ns, "second", "Healthy Passed", "")
	require.NoError(t, cluster.Delete(t.Context(), first.Object))
	require.Contains(t, cluster.Run(t, kube.Podsteward, "checks", "run", "second", "-n", ns.Name), "second passed in")
	now := runners(t, ns)
	require.Len(t, now, 1)
	require.Equal(t, runner.UID, now[0].UID)
	require.Zero(t, now[0].Status.ContainerStatuses[0].RestartCount)
	require.True(t, metav1.IsControlledBy(&now[0], second.Object))

	// A runner that hangs is restarted by its kubelet.
	require.NoError(t, cluster.Signal(t.Context(), client.ObjectKeyFromObject(&runner), "SIGSTOP"))
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Positive(c, runners(c, ns)[0].Status.ContainerStatuses[0].RestartCount)
	})
	cluster.Run(t, kube.Podsteward, "checks", "run", "second", "-n", ns.Name)

	require.NoError(t, cluster.Delete(t.Context(), second.Object))
	ns.AwaitNone("pods", "--selector="+v1.RunnerLabel)
}

func TestAFailingCheckNamesTheEndpointAndTheRoot(t *testing.T) {
	t.Parallel()
	forbidNothing(t)
	ns, far := cluster.NewNamespace(t), cluster.NewNamespace(t)
	const services = `services: {selector: {matchLabels: {checked: "yes"}}}`
	ns.Apply(residentCheck("all", services))
	awaitCheck(t, ns, "all", "Healthy CheckFailed", "no Service with a TCP port matches")
	serveAPI(ns, "2")
	ns.AwaitPods("api", 2, kube.IsReady)
	awaitCheck(t, ns, "all", "Healthy Passed", "")

	broken := ns.Pods(t, "api")[0].Name
	ns.Kubectl("exec", broken, "--", "killall", "httpd")
	awaitCheck(t, ns, "all", "Healthy CheckFailed", "(pod "+broken+" on node")
	runOnce(t, ns, map[string][2]string{"once": {`probe: {` + services + `}`, "(pod " + broken + " on node"}})

	ns.Kubectl("scale", "deploy/api", "--replicas=0")
	require.Contains(t, awaitCheckRoot(t, ns, "all", "ScaledToZero").Fix, "kubectl scale")
	ns.AwaitEvent("SyntheticCheck/all", "CheckRootFound", "ScaledToZero on Deployment/api")
	kube.Eventually(t, func(c *assert.CollectT) { require.Contains(c, statusPage(c, ns), "root cause: ScaledToZero") })
	require.NotContains(t, statusPage(t, ns), "Deployment/api")

	far.Apply(residentCheck("far", `tcp: {address: "api.`+ns.Name+`.svc:80"}`))
	withheld := awaitCheckRoot(t, far, "far", "ScaledToZero")
	require.Equal(t, []string{"Deployment/api", ""}, []string{withheld.Object, withheld.Message})

	ns.Kubectl("scale", "deploy/api", "--replicas=1")
	require.Empty(t, awaitCheck(t, ns, "all", "Healthy Passed", "").Status.Roots)
}

func TestProbesRunUnderAQuotaAndNameAPresetThatStopsThem(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t, "pod-security.kubernetes.io/enforce=restricted")
	ns.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: all}, spec: {hard: {limits.cpu: "2", limits.memory: 2Gi}}}`)
	ns.Apply(residentCheck("stays", `dns: {type: SRV, name: _https._tcp.kubernetes.default}`))
	runOnce(t, ns, map[string][2]string{"own": {`probe: {dns: {type: A}}`}})
	awaitCheck(t, ns, "stays", "Healthy Passed", "")

	ns = cluster.NewNamespace(t)
	ns.Preset("logging", `selector: {}, sidecars: [{name: shipper, image: "absent:1", imagePullPolicy: Never}]`)
	ns.Apply(residentCheck("stays", `dns: {}`))
	runOnce(t, ns, map[string][2]string{"own": {`probe: {dns: {}}`, "PresetBreaksPod: PodPreset logging adds the sidecar shipper"}})
	require.Empty(t, ns.Check(t, "own").Status.Uptime.Day)
	awaitCheck(t, ns, "stays", "Stale PresetBreaksPod", "PodPreset logging")
}
