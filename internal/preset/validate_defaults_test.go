package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestMistakesInPodDefaultsAreRefusedByField(t *testing.T) {
	const terms = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
	required := func(terms string) string {
		return `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [` + terms + `]}}}`
	}
	for _, c := range [][2]string{
		{`securityContext: {runAsNonRoot: true, runAsUser: 0}, sidecars: [{name: s, image: s}]`, "spec.securityContext.runAsNonRoot"},
		{`containerSecurityContext: {privileged: true, allowPrivilegeEscalation: false}`, "spec.containerSecurityContext.allowPrivilegeEscalation"},
		{`securityContext: {runAsUser: 0}, sidecars: [{name: s, image: s, securityContext: {runAsNonRoot: true}}]`, "spec.sidecars[0].securityContext.runAsNonRoot"},
		{`topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1}]`, "spec.topologySpreadConstraints[0].whenUnsatisfiable"},
		{`topologySpreadConstraints: [{` + overZones + `}, {` + overZones + `}]`, "spec.topologySpreadConstraints[1]"},
		{required(``), terms},
		{required(`{}`), terms + "[0].matchExpressions"},
		{required(`{matchExpressions: [{key: a, operator: DoesNotExist}]}`) + `, nodeSelector: {a: b}`, terms},
		{`priorityClassName: High`, "spec.priorityClassName"},
		{`runtimeClassName: gVisor`, "spec.runtimeClassName"},
		{`terminationGracePeriodSeconds: -1`, "spec.terminationGracePeriodSeconds"},
		{`dnsConfig: {nameservers: [dns.example.com]}`, "spec.dnsConfig.nameservers[0]"},
		{`hostAliases: [{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.2, hostnames: [a]}]`, "spec.hostAliases[1].hostnames[0]"},
		{`imageRewrites: [{from: nginx, to: a.example.com/}]`, "spec.imageRewrites[0].from"},
		{`imageRewrites: [{from: "a.example.com/app:1", to: b.example.com/app}]`, "spec.imageRewrites[0].from"},
		{`imageRewrites: [{from: a.example.com/, to: "https://b.example.com/"}]`, "spec.imageRewrites[0].to"},
		{`imageRewrites: [{from: a.example.com/app, to: b.example.com}]`, "spec.imageRewrites[0].to"},
		{`imageRewrites: [{from: a.example.com/, to: b.example.com/}, {from: b.example.com, to: c.example.com}]`, "spec.imageRewrites[1].from"},
		{`envAppend: [{name: A, value: "$(A) b"}]`, "spec.envAppend[0].value"},
		{`envAppend: [{name: A, value: b}], env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]`, "spec.envAppend[0].name"},
		{`fromNamespace: [{label: team}]`, "spec.fromNamespace[0]"},
		{`fromNamespace: [{label: team, toLabel: podsteward.io/run}]`, "spec.fromNamespace[0].toLabel"},
		{`fromNamespace: [{label: team, toLabel: a}], labels: {a: b}`, "spec.fromNamespace[0].toLabel"},
		{`fromNamespace: [{label: team, toEnv: A}], env: [{name: A}]`, "spec.fromNamespace[0].toEnv"},
		{`initContainerPosition: first`, "spec.initContainerPosition"},
	} {
		_, errs := Compile(parsePreset(t, "p", c[0]))
		require.Len(t, errs, 1, c[0])
		require.Equal(t, c[1], errs[0].Field, c[0])
	}
}

func TestTrialBlamesTheRightSecurityContext(t *testing.T) {
	blamed := presetsOf(t, "p", `containerSecurityContext: {runAsUser: -1}`)[0].Trial().Blame([]metav1.StatusCause{
		{Field: "template.spec.containers[0].securityContext.runAsUser"}, {Field: "template.spec.containers[0].env[0]"}, {Field: "template.spec.securityContext.fsGroup"},
	})
	require.Equal(t, []metav1.StatusCause{
		{Field: "spec.containerSecurityContext.runAsUser"}, {Field: "spec.env[0]"}, {Field: "spec.securityContext.fsGroup"},
	}, blamed)
}

func TestVariableThatRefersToItselfIsPointedOut(t *testing.T) {
	require.Equal(t, []string{"spec.env[A] refers to itself, and $(A) stays as it is written unless envFrom sets it; to add to a container's value, use envAppend"},
		presetsOf(t, "p", `env: [{name: A, value: $(A) b}, {name: B, value: $$(B)}]`)[0].Advise())
}

func TestPodDefaultsOfTwoPresetsOverlap(t *testing.T) {
	for _, c := range [][3]string{
		{`securityContext: {fsGroup: 1}`, `securityContext: {fsGroup: 2}`, "spec.securityContext.fsGroup"},
		{`initContainers: [{name: i, image: i, securityContext: {runAsUser: 0}}]`, `securityContext: {runAsNonRoot: true}`, "spec.initContainers[i].securityContext.runAsUser"},
		{`topologySpreadConstraints: [{` + overZones + `}]`, `topologySpreadConstraints: [{minDomains: 2, ` + overZones + `}]`, "spec.topologySpreadConstraints[zone:DoNotSchedule]"},
		{`terminationGracePeriodSeconds: 30`, `terminationGracePeriodSeconds: 60`, "spec.terminationGracePeriodSeconds"},
		{toMirror, `imageRewrites: [{from: docker.io, to: b.example.com}]`, "imageRewrites[docker.io]"},
		{`fromNamespace: [{label: team, toLabel: owner}]`, `fromNamespace: [{label: unit, toLabel: owner}]`, "metadata.labels[owner]"},
	} {
		presets := presetsOf(t, "a", c[0], "b", c[1])
		require.Equal(t, []string{"in a pod that both select, PodPreset b conflicts with PodPreset a on " + c[2] + ": PodPreset b will be skipped"}, presets[0].Overlaps(presets))
	}
}

func TestPodSecurityIsForeseenWithSecurityContexts(t *testing.T) {
	const sidecar, hardens = `sidecars: [{name: s, image: s}]`, `containerSecurityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`
	breaks := func(spec string, others ...string) string {
		return presetsOf(t, "p", spec)[0].BreaksPodSecurity(
			map[string]string{"kubernetes.io/metadata.name": "shop", "pod-security.kubernetes.io/enforce": "restricted"}, presetsOf(t, others...)...)
	}
	require.Contains(t, breaks(`securityContext: {runAsNonRoot: false}`), "runAsNonRoot")
	require.Contains(t, breaks(`containerSecurityContext: {capabilities: {add: [NET_ADMIN]}}`), "NET_ADMIN")
	require.Empty(t, breaks(`containerSecurityContext: {readOnlyRootFilesystem: true}`))
	require.Empty(t, breaks(sidecar+", "+hardens))
	require.Empty(t, breaks(sidecar, "cluster/baseline", hardens))
	require.NotEmpty(t, breaks(sidecar, "cluster/baseline", hardens+", containers: [app]"))
}
