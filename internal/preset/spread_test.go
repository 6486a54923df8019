package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const overZones = `topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule`

func TestSpreadSelectsThePodsOwnWorkload(t *testing.T) {
	const owned = `ownerReferences: [{controller: true, kind: Any}], `
	for metadata, want := range map[string]string{
		`labels: {app: web, tier: front, pod-template-hash: a, app.kubernetes.io/version: "2", helm.sh/chart: web-2}`:                                       "app=web,tier=front",
		`name: db-0, labels: {app: db, controller-revision-hash: a, statefulset.kubernetes.io/pod-name: db-0, apps.kubernetes.io/pod-index: "0", me: db-0}`: "app=db",
		`labels: {app: agent, controller-revision-hash: a, pod-template-generation: "3"}`:                                                                   "app=agent",
		`labels: {job-name: j, controller-uid: u, batch.kubernetes.io/job-completion-index: "1"}`:                                                           "job-name=j",
	} {
		presets := presetsOf(t, "p", `labels: {added: a}, topologySpreadConstraints: [{`+overZones+`}]`)
		pod := admit(t, podOf(t, `metadata: {`+owned+metadata+`}`), presets).Pod
		require.Equal(t, want, metav1.FormatLabelSelector(pod.Spec.TopologySpreadConstraints[0].LabelSelector))
	}
}

func TestSpreadConstraints(t *testing.T) {
	const web, spread = `metadata: {labels: {app: web}}, `, `topologySpreadConstraints: [{` + overZones + `}]`
	const own = web + `spec: {topologySpreadConstraints: [{topologyKey: zone, maxSkew: 3, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]}`
	runMergeCases(t, []mergeCase{
		{name: "a pod without labels has no peers", presets: []string{"p", spread}},
		{name: "a hook's pod runs beside the replicas", pod: `metadata: {labels: {app: web, podsteward.io/run: hook}}`, presets: []string{"p", spread}},
		{
			name: "a DaemonSet's pod has no other node", pod: `metadata: {labels: {app: web}, ownerReferences: [{controller: true, kind: DaemonSet}]}`,
			presets: []string{"p", spread},
		},
		{
			name: "the keys that the API server adds are left out", pod: `metadata: {labels: {app: web, track: a}}`,
			presets: []string{"p", `topologySpreadConstraints: [{matchLabelKeys: [track], ` + overZones + `}]`},
			want: `metadata: {labels: {app: web, track: a}},
				spec: {topologySpreadConstraints: [{matchLabelKeys: [track], labelSelector: {matchLabels: {app: web}}, ` + overZones + `}]}`,
		},
		{
			name: "the pod's own for the key", pod: own, presets: []string{"p", `onConflict: Override, ` + spread},
			want:      web + `spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {app: web}}, ` + overZones + `}]}`,
			conflicts: []string{"PodPreset p conflicts with the pod on spec.topologySpreadConstraints[zone:DoNotSchedule]: the pod's entry was overridden"},
		},
	})
}

func TestPodStaysCurrentAsItIsStoredAndRelabelled(t *testing.T) {
	const keys = `matchLabelKeys: [track], `
	for _, selector := range []string{``, `labelSelector: {matchLabels: {app: web}}, `} {
		presets := presetsOf(t, "p", `onConflict: Override, topologySpreadConstraints: [{`+keys+selector+overZones+`}],
			affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{`+keys+selector+`topologyKey: host}]}}`)
		pod := admit(t, podOf(t, `metadata: {labels: {app: web, track: a, role: primary}, ownerReferences: [{controller: true}]}`), presets).Pod
		merged := []metav1.LabelSelectorRequirement{{Key: "track", Operator: metav1.LabelSelectorOpIn, Values: []string{"a"}}}
		pod.Spec.TopologySpreadConstraints[0].LabelSelector.MatchExpressions, podTerms(pod.Spec.Affinity)[0].LabelSelector.MatchExpressions = merged, merged
		pod.Labels["role"] = "replica"
		require.Equal(t, Current, Judge(pod, presets, inShop)[0].State, selector)
	}

	presets := presetsOf(t, "p", `topologySpreadConstraints: [{`+overZones+`}]`)
	bare := admit(t, podOf(t, ""), presets).Pod
	bare.Labels = map[string]string{"app": "web"}
	require.Equal(t, Current, Judge(bare, presets, inShop)[0].State)
}
