package preset

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func rawOf(t *testing.T, text string) []byte {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return converted
}

func TestFieldsNewerThanOurTypesSurvive(t *testing.T) {
	raw := rawOf(t, `
metadata: {future: 1}
spec:
  future: 2
  volumes: [{name: v, futureSource: {a: 3}}]
  containers:
  - name: app
    future: 4
    resources: {future: 5, requests: {cpu: 1}}
    env: [{name: URL, value: old}, {name: HOST, valueFrom: {futureRef: 6}}, {name: OWN, value: $(NEW), future: 7}]
`)
	pod := &corev1.Pod{}
	require.NoError(t, json.Unmarshal(raw, pod))
	presets := presetsOf(t, "p", `onConflict: Override, containers: [app], volumes: [{name: w}], resources: {limits: {cpu: 2}},
		env: [{name: URL, value: $(HOST)}, {name: NEW}], sidecars: [{name: s, image: s, sidecarMode: Regular, sidecarPosition: First}]`)
	result := Apply(pod, presets, inShop)

	require.JSONEq(t, string(rawOf(t, `
metadata: {future: 1, annotations: `+string(marshal(t, result.Pod.Annotations))+`}
spec:
  future: 2
  volumes: [{name: v, futureSource: {a: 3}}, {name: w}]
  containers:
  - {name: s, image: s, resources: {}}
  - name: app
    future: 4
    resources: {future: 5, requests: {cpu: 1}, limits: {cpu: "2"}}
    env: [{name: HOST, valueFrom: {futureRef: 6}}, {name: URL, value: $(HOST)}, {name: NEW}, {name: OWN, value: $(NEW), future: 7}]
`)), string(applyPatch(t, raw, Patch(pod, result.Pod))))
}

func TestNewerFieldsSurviveBesidePodDefaults(t *testing.T) {
	raw := rawOf(t, `
metadata: {}
spec:
  securityContext: {future: 1}
  affinity: {future: 2, nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{future: 3, matchExpressions: [{key: a, operator: Exists}]}]}}}
  dnsConfig: {future: 4, options: [{name: a, future: 5}]}
  volumes: [{name: v, image: {reference: v, future: 6}}]
  containers: [{name: app, image: app, future: 7, securityContext: {future: 8, capabilities: {future: 9}}}]
`)
	pod := &corev1.Pod{}
	require.NoError(t, json.Unmarshal(raw, pod))
	result := Apply(pod, presetsOf(t, "p", toMirror+`, securityContext: {fsGroup: 1}, containerSecurityContext: {capabilities: {drop: [ALL]}}, dnsConfig: {options: [{name: b}]},
		affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}}`), inShop)

	patched := applyPatch(t, raw, Patch(pod, result.Pod))
	require.Equal(t, 9, bytes.Count(patched, []byte(`"future"`)), string(patched))
	require.NoError(t, json.Unmarshal(patched, pod))
	require.Equal(t, result.Pod, pod)
}

func TestPodThatNoPresetSelectsGetsNoPatch(t *testing.T) {
	pod := podOf(t, `metadata: {labels: {app: a}}`)
	require.Empty(t, Patch(pod, Apply(pod, presetsOf(t, "p", `selector: {matchLabels: {app: b}}, env: [{name: A}]`), inShop).Pod))
}
