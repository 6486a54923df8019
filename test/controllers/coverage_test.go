package controllers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/query/presets"
	"github.com/podsteward/podsteward/test/kube"
)

func TestPresetsCommandAgreesWithTheStatus(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t, "shared=yes")
	a := newApp(t, ns, "Deployment", "web", ready, succeeded)
	ns.Apply(podManifest("name: own", "env: [{name: A, value: own}]"))
	ns.Preset("p", "selector: {}, env: [{name: A, value: old}]")
	outdated := a.addPod(ready)
	ns.Preset("p", "selector: {}, "+envA)
	a.addPod(ready)
	ns.Preset("cluster/shared", `namespaceSelector: {matchLabels: {shared: "yes"}}, owner: {kind: Deployment}, labels: {a: b}`)
	ns.Preset("cluster/elsewhere", `namespaceSelector: {matchLabels: {shared: "no"}}, selector: {}, labels: {a: b}`)
	counts := v1.PodCounts{Current: 1, Missed: 1, Outdated: 1, Conflicting: 1}
	ns.AwaitCounts("p", counts)

	result, err := presets.List(t.Context(), cluster, ns.Name)
	require.NoError(t, err)
	require.Len(t, result.Items, 2)
	require.Equal(t, v1.PodCounts{Missed: 3}, result.Items[0].Pods)
	require.Equal(t, counts, result.Items[1].Pods)
	require.Contains(t, result.Items[1].NotCurrent, presets.Pod{
		Namespace: ns.Name, Name: outdated.Object.GetName(), Workload: "Deployment/web", State: preset.Outdated, Ready: true, Conflicts: []string{},
	})

	ns.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: look},
		rules: [{apiGroups: ["", podsteward.io], resources: [pods, podpresets], verbs: [list]}]}`)
	grant(ns, "look", "tenant")
	kube.Eventually(t, func(c *assert.CollectT) {
		result, err := presets.List(t.Context(), cluster.As(t, "tenant"), ns.Name)
		require.NoError(c, err)
		require.Equal(c, []string{"you may not list ClusterPodPresets, so they and conflicts with them are left out"}, result.Warnings)
		require.Equal(c, counts, result.Items[0].Pods)
	})
}

func TestUnchangedWorldCausesNoWrites(t *testing.T) {
	stop := startOperator(t)
	ns := cluster.NewNamespace(t)
	newApp(t, ns, "Deployment", "web", ready)
	ns.Preset("p", "required: true, selector: {}, onConflict: Keep, "+envA)
	ns.Apply(podManifest("", "env: [{name: A, value: own}]"))
	ns.AwaitCounts("p", v1.PodCounts{Current: 1, Missed: 1})
	ns.AwaitCondition("p", v1.ConditionConflicting, v1.ReasonPodsConflict)
	versions := func() string {
		return cluster.Run(t, "kubectl", "get", "--namespace=podsteward", "--output=jsonpath={.items[*].metadata.resourceVersion}",
			"secret/podsteward-webhook-tls", "configmap/podsteward-repair", "validatingwebhookconfiguration/podsteward") +
			" " + ns.GetPreset(t, "p").GetResourceVersion()
	}
	before := versions()

	stop()
	startOperator(t)
	awaitRepairPass(t)
	require.Equal(t, before, versions())
}

func TestAStampWithoutTheContentCountsAsMissed(t *testing.T) {
	stop := startOperator(t)
	ns := cluster.NewNamespace(t)
	ns.Preset("p", "selector: {}, labels: {team: shop}, "+envA)
	a := newApp(t, ns, "ReplicaSet", "web", ready, ready)
	ns.AwaitCounts("p", v1.PodCounts{Current: 2})
	agree := func(counts v1.PodCounts) {
		t.Helper()
		result, err := presets.List(t.Context(), cluster, ns.Name)
		require.NoError(t, err)
		require.Equal(t, counts, result.Items[0].Pods)
		ns.AwaitCounts("p", counts)
	}

	// This one has all the metadata of its siblings.
	stop()
	stamp := a.pods()[0].Annotations[v1.PresetsAnnotation]
	sibling := a.pods()[0]
	ns.Apply(podManifest(`labels: {app: web, team: shop}, annotations: {`+v1.PresetsAnnotation+`: "`+stamp+`"}, `+ownedBy(a.owner), ""))
	startOperator(t)
	agree(v1.PodCounts{Current: 2, Missed: 1})

	require.NoError(t, cluster.Patch(t.Context(), &sibling, mergePatch(t, "metadata: {labels: {team: null}}")))
	agree(v1.PodCounts{Current: 1, Missed: 2})
}
