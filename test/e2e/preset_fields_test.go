package e2e

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// barePod says nothing that the API server would fill in. It takes more of the spec.
func barePod(name, image, script, spec string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, labels: {app: ` + name + `}},
		spec: {containers: [{name: app, image: "` + image + `", ` + shell(script+`; trap exit TERM; sleep 600 & wait`) + `}], ` + spec + `}}`
}

func awaitOutput(t *testing.T, ns *kube.Namespace, want string, args ...string) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, want, cluster.Run(c, "kubectl", append([]string{"logs", "--namespace=" + ns.Name}, args...)...))
	})
}

func TestPresetBaselineCarriesABareDeployment(t *testing.T) {
	t.Parallel()
	// The mirror is one on the node, which has an image of its own.
	mirror := newRegistry(t, 0)
	ns := cluster.NewNamespace(t, "team=payments", "pod-security.kubernetes.io/enforce=restricted")
	local := strings.NewReplacer(
		"{platform: baseline}", "{kubernetes.io/metadata.name: "+ns.Name+"}", "name: baseline", "name: "+ns.Name,
		"from: docker.io/, to: mirror.example.com/hub/", `from: docker.io/library/, to: "`+mirror+`/"`, "image: busybox:1", "image: slow:1",
	)
	example := func(name string) string {
		file, err := fs.ReadFile(os.DirFS("../../examples/baseline"), name)
		require.NoError(t, err)
		documents := strings.Split(local.Replace(string(file)), "---\n")
		return documents[len(documents)-1]
	}
	require.ErrorContains(t, ns.TryApply(barePod("bare", "busybox:1", "true", ""), client.DryRunAll).Err, "violates PodSecurity")

	require.Empty(t, ns.Apply(example("preset.yaml")).Warnings)
	ns.AwaitCondition("cluster/"+ns.Name, v1.ConditionReady, v1.ReasonActive)
	ns.Apply(example("workload.yaml"))
	ns.AwaitPods("ledger", 2, kube.IsReady)
	awaitOutput(t, ns, "65532\n", "deployment/ledger")
	pod := ns.Pods(t, "ledger")[0]
	require.Equal(t, mirror+"/slow:1", pod.Spec.Containers[0].Image)
	require.Equal(t, "payments", pod.Labels["team"])
	require.Equal(t, map[string]string{"app": "ledger"}, pod.Spec.TopologySpreadConstraints[0].LabelSelector.MatchLabels)
	ns.AwaitCounts("cluster/"+ns.Name, v1.PodCounts{Current: 2})
}

func TestPresetFieldsReachTheRunningContainer(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t, "team=shop")
	require.Empty(t, ns.Preset("p", `selector: {}, onConflict: Reject, terminationGracePeriodSeconds: 1,
		securityContext: {runAsUser: 1234, supplementalGroups: [77]}, containerSecurityContext: {runAsGroup: 55, allowPrivilegeEscalation: false},
		dnsConfig: {options: [{name: ndots, value: "2"}]}, hostAliases: [{ip: 127.0.0.7, hostnames: [db.test]}],
		fromNamespace: [{label: team, toLabel: team, toEnv: TEAM}], envAppend: [{name: OPTS, value: -Dteam=$(TEAM)}],
		volumes: [{name: shared}], volumeMounts: [{name: shared, mountPath: /shared}],
		initContainerPosition: First, initContainers: [{name: fetch, image: "busybox:1", `+shell(`id -g >/shared/fetched`)+`}]`).Warnings)

	reply := ns.Apply(barePod("app", "busybox:1",
		`id -u; id -G; grep NoNewPrivs /proc/self/status; grep -o "ndots:." /etc/resolv.conf; grep db.test /etc/hosts; cat /shared/used`,
		`initContainers: [{name: own, image: "busybox:1", env: [{name: OPTS, value: -Xmx1g}], `+shell(`fetched=$(cat /shared/fetched) && echo $fetched $OPTS >/shared/used`)+`}]`))
	require.Empty(t, reply.Warnings)
	require.EqualValues(t, 1, *reply.Pod(t).Spec.TerminationGracePeriodSeconds)
	awaitOutput(t, ns, "1234\n55 77\nNoNewPrivs:\t1\nndots:2\n127.0.0.7\tdb.test\n55 -Xmx1g -Dteam=shop\n", "app", "--container=app")
	ns.AwaitCounts("p", v1.PodCounts{Current: 1})

	ns.Kubectl("label", "namespace", ns.Name, "team=bank", "--overwrite")
	ns.AwaitCounts("p", v1.PodCounts{Outdated: 1})
}

func TestPresetClassesAreResolvedByTheAPIServer(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	class := func(kind, name, fields string) {
		group := map[string]string{"PriorityClass": "scheduling", "RuntimeClass": "node"}[kind]
		ns.Apply(`{apiVersion: ` + group + `.k8s.io/v1, kind: ` + kind + `, metadata: {name: ` + name + `}, ` + fields + `}`)
	}
	ours, own := ns.Name, ns.Name+"-own"
	warnings := ns.Preset("p", `selector: {}, onConflict: Override, priorityClassName: `+ours+`, runtimeClassName: `+ours).Warnings
	require.Len(t, warnings, 2)
	require.Contains(t, warnings[0], "there is no PriorityClass "+ours)

	class("PriorityClass", ours, `value: -7, preemptionPolicy: Never`)
	class("PriorityClass", own, `value: -3`)
	class("RuntimeClass", ours, `handler: runc, overhead: {podFixed: {cpu: 2m}}, scheduling: {nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: sandbox, operator: Exists}]}`)
	class("RuntimeClass", own, `handler: runc, overhead: {podFixed: {cpu: 1m}}`)
	for name, spec := range map[string]string{"plain": "", "overridden": `priorityClassName: ` + own + `, runtimeClassName: ` + own} {
		var reply *kube.Reply
		// The API server knows a new class a moment later.
		kube.Eventually(t, func(c *assert.CollectT) {
			reply = ns.TryApply(barePod(name, "busybox:1", "true", spec))
			require.NoError(c, reply.Err)
		})
		got := reply.Pod(t).Spec
		require.EqualValues(t, -7, *got.Priority)
		require.Equal(t, corev1.PreemptNever, *got.PreemptionPolicy)
		require.Equal(t, "2m", got.Overhead.Cpu().String())
		require.Equal(t, "linux", got.NodeSelector[corev1.LabelOSStable])
		require.Contains(t, got.Tolerations, corev1.Toleration{Key: "sandbox", Operator: corev1.TolerationOpExists})
	}
	ns.AwaitPods("plain", 1, kube.IsReady)
	ns.AwaitCounts("p", v1.PodCounts{Current: 2})
}

// It is not parallel, because the class is the default for the whole cluster.
func TestPresetReplacesTheDefaultPriorityClass(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: ` + ns.Name + `}, value: -5}`)
	ns.Apply(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 0, globalDefault: true}`)
	classOf := func(t require.TestingT, spec string) string {
		return ns.Apply(barePod("app", "busybox:1", "true", spec), client.DryRunAll).Pod(t).Spec.PriorityClassName
	}
	kube.Eventually(t, func(c *assert.CollectT) { require.Equal(c, "usual", classOf(c, "")) })

	ns.Preset("p", `selector: {}, priorityClassName: `+ns.Name)
	require.Equal(t, ns.Name, classOf(t, ""))
	require.Equal(t, "usual", classOf(t, "priorityClassName: usual"))
}

func TestPresetPlacementIsObeyedByTheScheduler(t *testing.T) {
	t.Parallel()
	t.Run("a DaemonSet keeps its node", func(t *testing.T) {
		t.Parallel()
		ns := cluster.NewNamespace(t)
		ns.Preset("p", `selector: {}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {
			nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]}}}`)
		ns.Apply(kube.WorkloadManifest("DaemonSet", "agent", "", "", "sleep 600"))
		ns.AwaitPods("agent", 1, kube.IsReady)
		terms := ns.Pods(t, "agent")[0].Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
		require.Len(t, terms, 1)
		require.Len(t, append(terms[0].MatchExpressions, terms[0].MatchFields...), 2)
		ns.AwaitCounts("p", v1.PodCounts{Current: 1})
	})
	for field, c := range map[string]struct{ spec, why string }{
		"affinity.podAntiAffinity": {
			`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, matchLabelKeys: [pod-template-hash]}]}}`,
			"anti-affinity",
		},
		"topologySpreadConstraints": {
			`topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, minDomains: 2, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [pod-template-hash]}]`,
			"topology spread",
		},
	} {
		t.Run("the one node takes one pod of each workload under "+field, func(t *testing.T) {
			t.Parallel()
			ns := cluster.NewNamespace(t)
			spec := `selector: {}, onConflict: Override, ` + c.spec
			// Kubernetes 1.30 does that with an affinity's.
			if strings.Contains(strings.Join(ns.Preset("p", spec).Warnings, "\n"), "matchLabelKeys: this cluster's API server drops the field") {
				ns.Preset("p", strings.Replace(spec, ", matchLabelKeys: [pod-template-hash]", "", 1))
			}
			ns.Apply(kube.WorkloadManifest("Deployment", "web", "replicas: 2", "", "sleep 600"))
			ns.Apply(kube.WorkloadManifest("StatefulSet", "db", "replicas: 1", "", "sleep 600"))
			ns.AwaitPods("db", 1, kube.IsReady)
			kube.Eventually(t, func(t *assert.CollectT) {
				require.Contains(t, cluster.Run(t, "kubectl", "get", "pods", "--namespace="+ns.Name, "--output=jsonpath={..conditions[*].message}"), c.why)
			})
			ns.AwaitCounts("p", v1.PodCounts{Current: 3})
		})
	}
}

func TestPresetRewritesSidecarsAndDebugContainers(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	const from, to = "unreachable.invalid/tools/busybox:1", "docker.io/library/busybox:1"
	ns.Preset("mirror", `selector: {}, imageRewrites: [{from: unreachable.invalid/tools/, to: docker.io/library/}]`)
	ns.Preset("side", `selector: {}, onConflict: Reject, sidecarMode: Regular, sidecarPosition: First,
		sidecars: [{name: side, image: "`+from+`", `+shell(`echo side; trap exit TERM; sleep 600 & wait`)+`}]`)
	pod := ns.Apply(barePod("app", from, "echo app", "")).Pod(t)
	require.Equal(t, []string{to, to}, []string{pod.Spec.Containers[0].Image, pod.Spec.Containers[1].Image})
	awaitOutput(t, ns, "app\n", "app")

	for _, name := range []string{"first", "second"} {
		ns.Kubectl("debug", "app", "--container="+name, "--image="+from, "--profile=legacy", "--", "echo", name)
	}
	awaitOutput(t, ns, "second\n", "app", "--container=second")
	require.Equal(t, to+" "+to, ns.Kubectl("get", "pod/app", "--output=jsonpath={.spec.ephemeralContainers[*].image}"))
	ns.AwaitCounts("mirror", v1.PodCounts{Current: 1})
	ns.AwaitCounts("side", v1.PodCounts{Current: 1})
}

func TestPresetSidecarLeavesThePortNameToTheApp(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, sidecarMode: Regular, sidecarPosition: First, sidecars: [{name: exporter, image: "busybox:1",
		command: [httpd, -f, -p, "9100"], ports: [{name: http, containerPort: 9100}], readinessProbe: {tcpSocket: {port: http}, periodSeconds: 1}}]`)
	ns.Apply(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}}`)
	reply := ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}, spec: {terminationGracePeriodSeconds: 0,
		containers: [{name: app, image: "busybox:1", command: [sleep, "600"], ports: [{name: http, containerPort: 8080}]}]}}`)
	require.Contains(t, strings.Join(reply.Warnings, "\n"), "adds exporter without the name of its port 9100")
	ns.AwaitPods("web", 1, kube.IsReady)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, "8080", cluster.Run(c, "kubectl", "get", "endpointslices", "--namespace="+ns.Name, "--output=jsonpath={.items[*].ports[*].port}"))
	})
}

func TestPresetFieldsAreCheckedByTheAPIServer(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	for _, c := range [][2]string{
		{`securityContext: {fsGroup: -1}`, "spec.securityContext.fsGroup"},
		{`containerSecurityContext: {seccompProfile: {type: Localhost}}`, "spec.containerSecurityContext.seccompProfile"},
		{`topologySpreadConstraints: [{topologyKey: a, maxSkew: 1, minDomains: 2, whenUnsatisfiable: ScheduleAnyway}]`, "spec.topologySpreadConstraints[0].minDomains"},
		{`affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, podAffinityTerm: {topologyKey: a}}]}}`, "spec.affinity.podAffinity"},
		{`dnsConfig: {searches: ["not a domain"]}`, "spec.dnsConfig.searches[0]"},
	} {
		require.ErrorContains(t, ns.TryApply(kube.PresetManifest("p", "selector: {}, "+c[0])).Err, c[1])
	}
}

func TestPresetDefaultsReachRepairedPodsHooksAndChecks(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, `pre: [{name: pre, `+shell(`test $(id -u) = 1234`)+`}]`)
	r.Apply(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: ` + r.Name + `}, value: -1}`)
	r.Apply(kube.WorkloadManifest("Deployment", "older", "", "", "sleep 600"))
	r.AwaitPods("older", 1, kube.IsReady)
	r.Preset("p", `selector: {}, repair: {missed: Always}, securityContext: {runAsUser: 1234}, priorityClassName: `+r.Name+`,
		topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}]`)
	r.Preset("grace", `selector: {matchLabels: {podsteward.io/run: check}}, onConflict: Reject, terminationGracePeriodSeconds: 60,
		hostAliases: [{ip: 127.0.0.7, hostnames: [aliased.test]}]`)

	r.Deploy("1")
	runOnce(t, r.Namespace, map[string][2]string{"aliased": {`probe: {tcp: {address: "aliased.test:1"}}`, "127.0.0.7:1"}})
	r.AwaitHookRun(1, v1.HookSucceeded)
	require.Empty(t, r.PodsSeen("1", "pre")[0].Spec.TopologySpreadConstraints)
	r.AwaitPods("older", 1, func(pod corev1.Pod) bool { return kube.IsReady(pod) && pod.Spec.PriorityClassName == r.Name })
}
