package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	reloads = `podsteward.io/reload: "true"`
	// printsK gets ready only if it has a good value.
	printsK     = `command: [sh, -c, 'echo $K; [ "$K" != bad ] && touch /dev/shm/ok && sleep 6000'], readinessProbe: {exec: {command: [cat, /dev/shm/ok]}, periodSeconds: 1}`
	kOfSettings = `env: [{name: K, valueFrom: {configMapKeyRef: {name: settings, key: k}}}]`
)

func reloaded(kind, name, annotations, container string) string {
	return `{apiVersion: apps/v1, kind: ` + kind + `, metadata: {name: ` + name + `, annotations: {` + annotations + `}}, spec: {selector: {matchLabels: {app: ` + name + `}},
		template: {metadata: {labels: {app: ` + name + `}}, spec: {terminationGracePeriodSeconds: 0, containers: [{name: app, image: "busybox:1", ` + printsK + `, ` + container + `}]}}}}`
}

func settings(data string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {` + data + `}}`
}

// awaitReload waits until a condition of a Reload that has sources, or cannot read them, has a reason.
func awaitReload(t *testing.T, ns *kube.Namespace, name, kind, reason string) (message string) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		var r v1.Reload
		require.NoError(c, cluster.Get(t.Context(), client.ObjectKey{Namespace: ns.Name, Name: name}, &r))
		condition := meta.FindStatusCondition(r.Status.Conditions, kind)
		require.NotNil(c, condition)
		require.Equal(c, reason, condition.Reason, condition.Message)
		require.True(c, len(r.Status.Sources) > 0 || reason == v1.ReasonUnreadable)
		message = condition.Message
	})
	return message
}

// awaitK waits until an app's only pod is ready with a value.
func awaitK(t *testing.T, ns *kube.Namespace, app, value string) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		pods := ns.Pods(c, app)
		require.Len(c, pods, 1)
		require.True(c, isServing(pods[0]))
		require.Equal(c, value+"\n", cluster.Run(c, "kubectl", "logs", "--namespace", ns.Name, pods[0].Name))
	})
}

func TestReloadRestartsOnceForABurstAndReportsAKeyThatHasGone(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Apply(settings(`k: one, unused: a`))
	ns.Apply(reloaded("Deployment", "web", reloads, kOfSettings))
	awaitK(t, ns, "web", "one")
	awaitReload(t, ns, "deployment-web", v1.ConditionUpToDate, v1.ReasonPodsCurrent)

	ns.Apply(settings(`unused: b`))
	require.Contains(t, awaitReload(t, ns, "deployment-web", v1.ConditionUpToDate, v1.ReasonRestartRefused), "without the key k of ConfigMap settings")
	status, _ := cluster.Try(kube.Podsteward, "status", "--namespace", ns.Name)
	require.Contains(t, status, "Deployment/web: RestartRefused: A new pod could not start without the key k of ConfigMap settings")
	ns.Apply(settings(`k: one, unused: c`))
	awaitReload(t, ns, "deployment-web", v1.ConditionUpToDate, v1.ReasonPodsCurrent)

	ns.Apply(settings(`k: two`))
	ns.Apply(settings(`k: three`))
	changed := time.Now()
	ns.AwaitEvent("Deployment/web", "RepairRolledOut", "started before the key k of ConfigMap settings changed")
	t.Log("the rollout started after", time.Since(changed).Round(100*time.Millisecond))
	awaitK(t, ns, "web", "three")
	awaitReload(t, ns, "deployment-web", v1.ConditionUpToDate, v1.ReasonPodsCurrent)
	require.Equal(t, "2", ns.Kubectl("get", "deploy/web", "--output=jsonpath={.metadata.generation}"))

	ns.Kubectl("annotate", "deploy/web", v1.ReloadAnnotation+"-")
	ns.AwaitNone("reloads")
}

func TestReloadReadsSecretsOnlyWhereItMay(t *testing.T) {
	t.Parallel()
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {K: %s}}`
	allowed, other := cluster.In(t, "reload"), cluster.NewNamespace(t)
	t.Cleanup(func() { allowed.Kubectl("delete", "daemonsets,podpresets,secrets", "--all") })
	for _, ns := range []*kube.Namespace{allowed, other} {
		ns.Apply(fmt.Sprintf(secret, "hunter1"))
		ns.Preset("p", `selector: {}, envFrom: [{secretRef: {name: login}}]`)
		ns.Apply(reloaded("DaemonSet", "agent", `reloader.stakater.com/auto: "true"`, ""))
	}
	require.Contains(t, awaitReload(t, other, "daemonset-agent", v1.ConditionWatching, v1.ReasonUnreadable), "may not read Secret login")
	other.AwaitEvent("DaemonSet/agent", "ReloadIncomplete", "reload.secretNamespaces")
	operator := cluster.As(t, "system:serviceaccount:podsteward:podsteward")
	require.ErrorContains(t, operator.Get(t.Context(), client.ObjectKey{Namespace: other.Name, Name: "login"}, &corev1.Secret{}), "forbidden")

	awaitK(t, allowed, "agent", "hunter1")
	awaitReload(t, allowed, "daemonset-agent", v1.ConditionWatching, v1.ReasonActive)
	allowed.Apply(fmt.Sprintf(secret, "hunter2"))
	awaitK(t, allowed, "agent", "hunter2")
	require.NotContains(t, allowed.Kubectl("get", "reloads,events,daemonsets", "--output=json"), "hunter")
}

func TestReloadWaitsForAPausedDeploymentAndLeavesADeploymentsOwnRolloutAlone(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Apply(settings(`k: one`))
	for _, name := range []string{"paused", "deployed"} {
		ns.Apply(reloaded("Deployment", name, reloads, kOfSettings))
		awaitK(t, ns, name, "one")
		awaitReload(t, ns, "deployment-"+name, v1.ConditionUpToDate, v1.ReasonPodsCurrent)
	}
	ns.Kubectl("rollout", "pause", "deploy/paused")
	ns.Apply(settings(`k: two`))
	awaitReload(t, ns, "deployment-deployed", v1.ConditionUpToDate, v1.ReasonContentChanging)
	ns.Apply(reloaded("Deployment", "deployed", reloads, kOfSettings+", workingDir: /tmp"))
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Contains(c, ns.Run(c, "kubectl", "get", "reload/deployment-paused", "--namespace", ns.Name), "is paused")
	})
	awaitK(t, ns, "paused", "one")
	ns.Kubectl("rollout", "resume", "deploy/paused")
	awaitK(t, ns, "paused", "two")
	awaitK(t, ns, "deployed", "two")
	require.Empty(t, ns.Events(t, "Deployment/deployed", "RepairRolledOut"))
}

func TestReloadKeepsAPodThatNoNodeWouldTakeAgain(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Apply(settings(`k: one`))
	ns.Apply(reloaded("StatefulSet", "db", reloads, kOfSettings))
	awaitK(t, ns, "db", "one")
	awaitReload(t, ns, "statefulset-db", v1.ConditionUpToDate, v1.ReasonPodsCurrent)
	ns.Preset("p", "selector: {}, nodeSelector: {pool: gone}")
	ns.Apply(settings(`k: two`))
	require.Contains(t, awaitReload(t, ns, "statefulset-db", v1.ConditionUpToDate, v1.ReasonRestartRefused), "NodeSelectorUnmatched")
	awaitK(t, ns, "db", "one")
}

func TestReloadHaltsAtTheFirstCasualtyOfAChangeMadeWhileTheOperatorWasDown(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(settings(`k: one`))
	// Repair goes by name, two at a time.
	apps := map[string]string{"a": "Deployment", "b": "StatefulSet", "c": "Deployment", "d": "Deployment"}
	for name, kind := range apps {
		ns.Apply(reloaded(kind, name, reloads, kOfSettings))
	}
	for name, kind := range apps {
		awaitK(t, ns, name, "one")
		awaitReload(t, ns, strings.ToLower(kind)+"-"+name, v1.ConditionUpToDate, v1.ReasonPodsCurrent)
	}
	spared := ns.AwaitPods("d", 1, isServing)

	upgrade(t, "replicas=0")
	ns.Apply(settings(`k: bad`))
	upgrade(t)
	require.Contains(t, awaitReload(t, ns, "deployment-d", v1.ConditionUpToDate, v1.ReasonReloadHalted), "was well until the key k of ConfigMap settings changed")
	awaitReload(t, ns, "statefulset-b", v1.ConditionUpToDate, v1.ReasonContentBreaksPods)
	kube.Eventually(t, func(c *assert.CollectT) {
		why, _ := cluster.Try(kube.Podsteward, "why", "deploy/a", "--namespace", ns.Name)
		require.Regexp(c, "ContentBreaksPods.*ConfigMap/settings|ConfigMap/settings.*ContentBreaksPods", why)
	})
	require.Equal(t, spared, ns.AwaitPods("d", 1, isServing))

	ns.Apply(settings(`k: two`))
	for name, kind := range apps {
		awaitK(t, ns, name, "two")
		awaitReload(t, ns, strings.ToLower(kind)+"-"+name, v1.ConditionUpToDate, v1.ReasonPodsCurrent)
	}
	require.Len(t, ns.Events(t, "Deployment/d", "RepairRolledOut"), 1)
}
