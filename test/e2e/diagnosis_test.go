package e2e

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/test/kube"
)

// causes runs podsteward why, and returns the cause of each pod, or of a workload that has none.
func causes(t require.TestingT, ns *kube.Namespace, args ...string) map[string]diagnose.Cause {
	stdout, err := cluster.Try(kube.Podsteward, append([]string{"why", "--namespace", ns.Name, "--output=json"}, args...)...)
	var answer struct{ Items []diagnose.Finding }
	require.NoError(t, json.Unmarshal([]byte(stdout), &answer), err)
	require.Equal(t, len(answer.Items) > 0, err != nil, err)
	found := map[string]diagnose.Cause{}
	for _, item := range answer.Items {
		found[cmp.Or(item.Pod, item.Owner)] = item.Cause
	}
	return found
}

func TestReallyBrokenPods(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "all", "stuckFor: 0s"))
	ns.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: empty}}`)
	const idle = `image: "busybox:1", command: [sleep, "3600"]`
	script := func(s string) string { return `image: "busybox:1", command: [sh, -c, '` + s + `']` }
	want := map[string]diagnose.Cause{"Deployment/refused": diagnose.PodCreationRefused, "deleted": diagnose.StuckTerminating}
	for name, pod := range map[string]struct {
		cause           diagnose.Cause
		container, spec string
	}{
		"healthy":     {"", idle, ""},
		"completed":   {"", script("true"), "restartPolicy: Never"},
		"huge":        {diagnose.InsufficientResources, idle + `, resources: {requests: {cpu: "900"}}`, ""},
		"choosy":      {diagnose.NodeAffinityMismatch, idle, "nodeSelector: {disk: gold}"},
		"lonely":      {diagnose.PodAffinityConflict, idle, "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {a: b}}}]}}"},
		"gated":       {diagnose.SchedulingGated, idle, "schedulingGates: [{name: example.com/queue}]"},
		"no-claim":    {diagnose.VolumeUnbound, idle, "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"},
		"no-map":      {diagnose.MissingConfigMap, idle + ", volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v, configMap: {name: absent}}]"},
		"no-path":     {diagnose.VolumeMountFailed, idle + ", volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v, hostPath: {path: /absent, type: Directory}}]"},
		"no-secret":   {diagnose.MissingSecret, idle + ", envFrom: [{secretRef: {name: absent}}]", ""},
		"no-key":      {diagnose.MissingKey, idle + ", env: [{name: A, valueFrom: {configMapKeyRef: {name: empty, key: a}}}]", ""},
		"no-image":    {diagnose.ImageNotFound, `image: "absent:1", imagePullPolicy: Never`, ""},
		"no-registry": {diagnose.RegistryUnreachable, `image: "127.0.0.1:1/app:1"`, ""},
		"bad-name":    {diagnose.InvalidImageName, `image: "App:1:2"`, ""},
		"root":        {diagnose.SecurityContextRejected, idle, "securityContext: {runAsNonRoot: true}"},
		"no-command":  {diagnose.CommandNotFound, `image: "busybox:1", command: [serve]`, ""},
		"crash":       {diagnose.ApplicationCrash, script("echo no database; exit 3"), ""},
		"init-crash":  {diagnose.ApplicationCrash, idle, "initContainers: [{name: init, " + script("exit 1") + "}]"},
		"greedy":      {diagnose.OutOfMemory, `image: "busybox:1", command: [tail, /dev/zero], resources: {limits: {memory: 16Mi}}`, ""},
		"dead":        {diagnose.LivenessProbeFailed, idle + ", livenessProbe: {tcpSocket: {port: 1}, periodSeconds: 1, failureThreshold: 2}", ""},
		"unready":     {diagnose.ReadinessProbeFailed, idle + ", readinessProbe: {tcpSocket: {port: 1}, periodSeconds: 1}", ""},
		"late":        {diagnose.DeadlineExceeded, idle, "activeDeadlineSeconds: 1"},
	} {
		ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `},
			spec: {terminationGracePeriodSeconds: 1, containers: [{name: app, ` + pod.container + `}], ` + pod.spec + `}}`)
		if pod.cause != "" {
			want[name] = pod.cause
		}
	}
	ns.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: refused}, spec: {selector: {matchLabels: {app: r}},
		template: {metadata: {labels: {app: r}}, spec: {serviceAccountName: absent, containers: [{name: app, ` + idle + `}]}}}}`)
	deleted := ns.Apply(kube.PodManifest("name: deleted, finalizers: [example.com/keep]", "sleep 3600"))
	require.NoError(t, cluster.Delete(t.Context(), deleted.Object))
	defer cluster.Run(t, "kubectl", "patch", "--namespace", ns.Name, "pod/deleted", "--patch", `{"metadata": {"finalizers": null}}`)

	kube.Eventually(t, func(c *assert.CollectT) {
		watched := map[string]diagnose.Cause{}
		for _, pod := range ns.PodWatch(c, "all").Status.Pods {
			watched[cmp.Or(pod.Name, pod.Owner)] = diagnose.Cause(pod.Cause)
		}
		require.Equal(c, want, watched)
		require.Equal(c, want, causes(c, ns, "--stuck-for=0"))
		shown, _ := cluster.Try(kube.Podsteward, "why", "--namespace", ns.Name, "crash")
		require.Regexp(c, `Log: +no database`, shown)
	})
	require.Empty(t, causes(t, ns))
	require.Empty(t, causes(t, ns, "healthy"))
	require.Len(t, causes(t, ns, "deploy/refused"), 1)
}

func TestACrashLoopDoesNotFlap(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 1s"))
	// It is ready for a while after each restart.
	ns.Apply(kube.PodManifest("name: loop, labels: {app: loop}", "sleep 3; exit 1"))
	degraded := func() string {
		conditions := ns.AwaitWatch("w", v1.ConditionDegraded, "ApplicationCrash").Status.Conditions
		return meta.FindStatusCondition(conditions, v1.ConditionDegraded).LastTransitionTime.String()
	}
	first := degraded()
	kube.Eventually(t, func(c *assert.CollectT) {
		status := ns.Pods(c, "loop")[0].Status.ContainerStatuses[0]
		require.True(c, status.RestartCount >= 2 && status.State.Running == nil)
	})
	require.Equal(t, first, degraded())
}

func TestABrokenNetworkPlugin(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	edit := func(name, from, to string) {
		ns.Apply(strings.NewReplacer("NAME", name, "EDIT", `s/"type": "`+from+`"/"type": "`+to+`"/`).Replace(
			`{apiVersion: v1, kind: Pod, metadata: {name: NAME}, spec: {hostNetwork: true, restartPolicy: Never,
				volumes: [{name: config, hostPath: {path: /run/config}}], containers: [{name: app, image: "busybox:1",
				command: [sed, -i, 'EDIT', /config/pods.conflist], volumeMounts: [{name: config, mountPath: /config}]}]}}`))
		cluster.Run(t, "kubectl", "wait", "--namespace", ns.Name, "pod/"+name, "--for=jsonpath={.status.phase}=Succeeded", "--timeout=2m")
	}
	func() {
		edit("break", "bridge", "absent")
		defer edit("restore", "absent", "bridge")
		ns.Apply(kube.PodManifest("name: victim", "sleep 3600"))
		ns.AwaitWatch("w", v1.ConditionDegraded, "NetworkSetupFailed")
		ns.AwaitWatch("w", v1.ConditionPodNetworkingDegraded, "FailedCreatePodSandBox")
		require.Equal(t, map[string]diagnose.Cause{"victim": diagnose.NetworkSetupFailed}, causes(t, ns, "victim"))
	}()
	ns.AwaitWatch("w", v1.ConditionDegraded, v1.ReasonAsExpected)
}
