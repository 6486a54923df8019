package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUninjectGivesBackThePodAsItCame(t *testing.T) {
	const own = `metadata: {labels: {app: web}}, spec: {volumes: [{name: data, emptyDir: {}}], tolerations: [{key: own, operator: Exists}],
		containers: [{name: app, image: app, env: [{name: OWN, value: own}], resources: {requests: {cpu: "2"}}}]}`
	for name, specs := range map[string][]string{
		"variables and labels":       {"p", "labels: {team: a}, annotations: {a: b}, env: [{name: A, value: a}], envFrom: [{configMapRef: {name: c}}]"},
		"a sidecar and its volume":   {"p", "sidecars: [{name: side, image: s}], volumes: [{name: v, emptyDir: {}}], volumeMounts: [{name: v, mountPath: /v}]"},
		"a mount of the pod's own":   {"p", "volumeMounts: [{name: data, mountPath: /data}]"},
		"an entry that was kept":     {"p", "onConflict: Keep, env: [{name: OWN, value: other}, {name: A}]"},
		"defaults beside the pod's":  {"p", "resources: {requests: {cpu: 1, memory: 1Gi}}, tolerations: [{key: spot, operator: Exists}]"},
		"a preset that was skipped":  {"p", "env: [{name: OWN, value: other}]"},
		"one that another's selects": {"p", "labels: {team: a}", "q", "selector: {matchLabels: {team: a}}, serviceAccountName: q"},
	} {
		t.Run(name, func(t *testing.T) {
			pod, presets := podOf(t, own), presetsOf(t, specs...)
			require.Equal(t, withoutRecords(t, pod), withoutRecords(t, Uninject(Apply(pod, presets, inShop).Pod, presets, inShop)))
		})
	}
}
