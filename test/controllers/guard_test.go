package controllers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestInvalidPresetsAreRefusedByField(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	require.ErrorContains(t, ns.TryApply(kube.PresetManifest("p", envA)).Err, "spec.selector: Required value")
	require.ErrorContains(t, ns.TryApply(kube.PresetManifest("cluster/p", "selector: {}")).Err, "spec.namespaceSelector: Required value")

	for spec, field := range map[string]string{
		// The CRD's schema.
		`onConflict: Merge`:                         "spec.onConflict",
		`env: [{name: A}, {name: A}]`:               "spec.env[1]",
		`owner: {kind: Job, name: a, selector: {}}`: "spec.owner.selector",
		// Our own rules.
		`sidecars: [{name: s}]`:  "spec.sidecars[0].image",
		`owner: {kind: Rollout}`: "spec.owner.kind",
		// Those that only the API server knows.
		`env: [{name: A}, {name: B, valueFrom: {fieldRef: {fieldPath: spec.nope}}}]`:                         "spec.env[1].valueFrom.fieldRef.fieldPath",
		`volumes: [{name: v, hostPath: {path: /a/../b}}]`:                                                    "spec.volumes[0].hostPath.path",
		`volumeMounts: [{name: v, mountPath: /v, subPath: a, subPathExpr: b}]`:                               "spec.volumeMounts[0].subPathExpr",
		`resources: {limits: {gpu: 1}}`:                                                                      "spec.resources.limits[gpu]",
		`tolerations: [{key: a, tolerationSeconds: 5}]`:                                                      "spec.tolerations[0].effect",
		`initContainers: [{name: i, image: i, readinessProbe: {tcpSocket: {port: 1}}}]`:                      "spec.initContainers[0].readinessProbe",
		`initContainers: [{name: i, image: i}], sidecars: [{name: s, image: s, livenessProbe: {}}]`:          "spec.sidecars[0].livenessProbe",
		`sidecars: [{name: r, image: s}, {name: s, image: s, sidecarMode: Regular, imagePullPolicy: Often}]`: "spec.sidecars[1].imagePullPolicy",
	} {
		err := ns.TryApply(kube.PresetManifest("p", "selector: {}, "+spec)).Err
		assert.True(t, apierrors.IsInvalid(err), "%s: %v", spec, err)
		assert.ErrorContains(t, err, field+":", spec)
	}

	// What a pod can supply is no mistake.
	ns.Preset("p", `selector: {}, volumeMounts: [{name: own, mountPath: /a, mountPropagation: Bidirectional}],
		sidecars: [{name: s, image: s, volumeDevices: [{name: disk, devicePath: /dev/x}]}]`)
	require.ErrorContains(t, ns.TryApply(kube.PresetManifest("p", `selector: {}, sidecars: [{name: s}]`)).Err, "spec.sidecars[0].image")
}

func TestInvalidPresetFromAnOutageIsNotApplied(t *testing.T) {
	startOperator(t)()
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.PresetManifest("bad", `selector: {}, env: [{name: BAD, valueFrom: {fieldRef: {fieldPath: spec.nope}}}]`))

	startOperator(t)
	ns.Preset("good", `selector: {}, `+envA)
	require.Contains(t, ns.AwaitCondition("bad", v1.ConditionReady, v1.ReasonInvalid).Message, "spec.env[0].valueFrom.fieldRef.fieldPath")
	kube.Eventually(t, func(t *assert.CollectT) {
		reply := ns.TryApply(podManifest("", ""), dryRun)
		require.NoError(t, reply.Err)
		require.Equal(t, map[string]string{"A": "a"}, kube.Env(reply.Pod(t)))
	})

	ns.Preset("bad", `selector: {}, env: [{name: FIXED, value: a}]`)
	require.Contains(t, kube.Env(ns.Apply(podManifest("", "")).Pod(t)), "FIXED")
}

func TestOverlapIsPointedOutWhenItIsCreated(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t, "overlap=yes")
	require.Empty(t, ns.Preset("a", `owner: {kind: Deployment, name: web}, env: [{name: PORT, value: "1"}]`).Warnings)
	require.Empty(t, ns.Preset("elsewhere", `owner: {kind: Deployment, name: db}, env: [{name: PORT, value: "3"}]`).Warnings)

	require.Equal(t, []string{"in a pod that both select, PodPreset b conflicts with PodPreset a on spec.containers[*].env[PORT]: the pod will be refused"},
		ns.Apply(kube.PresetManifest("b", `owner: {kind: Deployment, name: web}, onConflict: Reject, env: [{name: PORT, value: "2"}]`), dryRun).Warnings)
	require.Equal(t, []string{"in a pod in " + ns.Name + " that both select, PodPreset elsewhere conflicts with ClusterPodPreset c on spec.containers[*].env[PORT]: PodPreset elsewhere will be skipped"},
		ns.Preset("cluster/c", `namespaceSelector: {matchLabels: {overlap: "yes"}}, selector: {}, env: [{name: PORT, value: "1"}]`).Warnings)
}

func TestPodSecurityIsPointedOut(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t, "pod-security.kubernetes.io/enforce=restricted", "strict=yes")
	for id, spec := range map[string]string{"p": "", "cluster/p": `namespaceSelector: {matchLabels: {strict: "yes"}}, `} {
		kube.Eventually(t, func(t *assert.CollectT) {
			warnings := ns.Apply(kube.PresetManifest(id, spec+`selector: {}, sidecars: [{name: s, image: s}]`), dryRun).Warnings
			require.Len(t, warnings, 1)
			require.Contains(t, warnings[0], "Pod Security level restricted in namespace "+ns.Name+" will refuse")
		})
	}
}

func grant(ns *kube.Namespace, role, user string) {
	ns.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {generateName: b-},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ` + role + `}, subjects: [{kind: User, name: "` + user + `"}]}`)
}

// The operator is not running: this guard does not need it.
func TestOnlyThoseWhoMayCreatePodsMayWritePresets(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: presets},
		rules: [{apiGroups: [podsteward.io], resources: [podpresets, clusterpodpresets], verbs: [get, create, update]}]}`)
	ns.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: presets},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: presets}, subjects: [{kind: Group, name: authors}]}`)
	ns.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pods}, rules: [{apiGroups: [""], resources: [pods], verbs: [create]}]}`)
	grant(ns, "pods", "with-pods")
	with, without := cluster.As(t, "with-pods", "authors").In(t, ns.Name), cluster.As(t, "without-pods", "authors").In(t, ns.Name)
	manifest, refusal := kube.PresetManifest("p", "selector: {}, "+envA), "only someone who may create pods in namespace "+ns.Name

	kube.Eventually(t, func(t *assert.CollectT) { require.ErrorContains(t, without.TryApply(manifest, dryRun).Err, refusal) })
	kube.Eventually(t, func(t *assert.CollectT) { require.NoError(t, with.TryApply(manifest).Err) })
	require.ErrorContains(t, with.TryApply(kube.PresetManifest("cluster/p", "namespaceSelector: {}, selector: {}"), dryRun).Err,
		"only someone who may create pods in every namespace")

	stored := without.GetPreset(t, "p")
	stored.SetLabels(map[string]string{"not": "the-spec"})
	require.NoError(t, without.Update(t.Context(), stored))
	stored.PresetSpec().Env[0].Value = "changed"
	require.ErrorContains(t, without.Update(t.Context(), stored), refusal)
}
