package upgrade

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	always = "selector: {}, repair: {missed: Always, outdated: Always}, "
	envA   = "env: [{name: A, value: a}]"
	idle   = "sleep 3600"
)

func awaitLedger(t *testing.T, workload types.UID, underWay bool) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) { require.Equal(c, underWay, readLedger(c)[workload].underWay()) })
}

func injectedPods(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t, "scenario=injected")
	ns.Preset("cluster/injected", always+`namespaceSelector: {matchLabels: {scenario: injected}},
		volumes: [{name: v, emptyDir: {}}], volumeMounts: [{name: v, mountPath: /v}], labels: {team: a}`)
	kube.Eventually(t, func(c *assert.CollectT) { require.Equal(c, "a", dryRun(c, ns).Labels["team"]) })
	workloads := map[string]types.UID{}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		workloads[kind] = ns.Apply(kube.WorkloadManifest(kind, strings.ToLower(kind), "", "", idle)).Object.GetUID()
	}
	awaitAll := func(value string) {
		for kind, uid := range workloads {
			ns.AwaitPods(strings.ToLower(kind), 1, kube.RunsWith(value))
			awaitLedger(t, uid, false)
		}
	}
	awaitAll("")
	// The release rolls them out, so their templates have its annotation.
	ns.Preset("p", always+envA)
	awaitAll("a")
	ns.AwaitCounts("p", v1.PodCounts{Current: 3})
	ns.AwaitCounts("cluster/injected", v1.PodCounts{Current: 3})

	upgrade(ns)

	ns.Preset("p", always+"env: [{name: A, value: b}]")
	awaitAll("b")
	ns.AwaitCounts("p", v1.PodCounts{Current: 3})
	for kind := range workloads {
		require.Equal(t, "3", ns.Kubectl("get", kind, strings.ToLower(kind), "--output=jsonpath={.metadata.generation}"), "%s, after two rollouts", kind)
	}
}

func dryRun(t require.TestingT, ns *kube.Namespace) *corev1.Pod {
	return ns.Apply(kube.PodManifest("name: dry-run, labels: {app: dry-run}", idle), client.DryRunAll).Pod(t)
}

// sameInjection covers the hashes of content that could not run here. A different hash makes every pod outdated.
func sameInjection(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	presets := map[string]string{
		"containers": `containers: [app], env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], envFrom: [{secretRef: {name: s}}],
			resources: {requests: {cpu: "0.1"}, limits: {memory: 1Gi}}, initContainers: [{name: init, image: "init:1"}],
			sidecars: [{name: proxy, image: "proxy:1", ports: [{containerPort: 80}]}, {name: log, image: "log:1", sidecarMode: Regular}]`,
		"pod": `required: true, labels: {a: b}, annotations: {c: d}, nodeSelector: {disk: ssd}, tolerations: [{key: k, operator: Exists}],
			imagePullSecrets: [{name: s}], automountServiceAccountToken: false`,
		"sql":     `cloudSQL: {instances: [{connectionString: "proj:europe-west1:orders", portEnvName: DB_PORT}]}`,
		"binding": `bindings: [{name: db, secretName: db, type: postgresql, env: [{name: DB_USER, key: username}]}]`,
	}
	for name, spec := range presets {
		ns.Preset(name, "selector: {matchLabels: {app: dry-run}}, "+spec)
	}
	// The API server names the token's volume at random.
	ns.Kubectl("patch", "serviceaccount/default", `--patch={"automountServiceAccountToken": false}`)
	var before *corev1.Pod
	kube.Eventually(t, func(c *assert.CollectT) {
		before = dryRun(c, ns)
		require.Len(c, strings.Split(before.Annotations[v1.PresetsAnnotation], ","), len(presets))
		require.Equal(c, before.Spec, dryRun(c, ns).Spec)
	})

	upgrade(ns)

	after := dryRun(t, ns)
	require.Equal(t, before.Annotations, after.Annotations)
	require.Equal(t, before.Labels, after.Labels)
	require.Equal(t, before.Spec, after.Spec)
}

func repairRollout(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	web := ns.Apply(kube.WorkloadManifest("Deployment", "web", "", "", idle)).Object
	ns.AwaitPods("web", 1, kube.IsReady)
	ns.Preset("p", always+envA+`, labels: {new: pod}, initContainers: [{name: wait, image: "busybox:1", command: [sh, -c, '`+kube.WaitScript+`']}]`)
	ns.AwaitCounts("p", v1.PodCounts{Current: 1, Missed: 1})
	ns.Kubectl("wait", "pods", "--selector=new=pod", "--for=jsonpath={.status.initContainerStatuses[0].started}=true", "--timeout=2m")
	awaitLedger(t, web.GetUID(), true)

	upgrade(ns)

	ns.EndWait(strings.TrimSpace(ns.Kubectl("get", "pods", "--selector=new=pod", "--output=name")), "--container=wait")
	ns.AwaitPods("web", 1, kube.RunsWith("a"))
	awaitLedger(t, web.GetUID(), false)
	require.Equal(t, "2", ns.Kubectl("get", "deploy/web", "--output=jsonpath={.metadata.generation}"))
}

func haltedRepair(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	db := ns.Apply(kube.WorkloadManifest("StatefulSet", "db", "replicas: 2, podManagementPolicy: Parallel, updateStrategy: {type: OnDelete}", "", idle)).Object
	ns.AwaitPods("db", 2, kube.IsReady)

	// A StatefulSet replaces a pod only once it is gone, so a finalizer puts that off until the webhook is down.
	ns.Kubectl("patch", "pod/db-0", "pod/db-1", `--patch={"metadata": {"finalizers": ["example.com/keep"]}}`)
	ns.Preset("p", always+envA)
	ns.AwaitPods("db", 1, kube.IsReady)
	replaced := map[string]string{"db-0": "db-1", "db-1": "db-0"}[ns.Pods(t, "db")[0].Name]
	installRelease(t, "--set=replicas=0")
	ns.Kubectl("patch", "pod/db-0", "pod/db-1", `--patch={"metadata": {"finalizers": null}}`)
	ns.AwaitPods("db", 2, kube.RunsWith(""))
	installRelease(t)
	ns.AwaitCondition("p", v1.ConditionRepairHalted, v1.ReasonReplacementMissed)
	ns.AwaitCounts("p", v1.PodCounts{Missed: 2})
	awaitLedger(t, db.GetUID(), true)

	upgrade(ns)

	require.Contains(t, ns.AwaitCondition("p", v1.ConditionRepairHalted, v1.ReasonReplacementMissed).Message, replaced)
	awaitLedger(t, db.GetUID(), true)
	ns.Kubectl("delete", "pod", replaced, "--wait=false")
	ns.AwaitCondition("p", v1.ConditionRepairHalted, v1.ReasonNotHalted)
	ns.AwaitPods("db", 2, kube.RunsWith("a"))
}
