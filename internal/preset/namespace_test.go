package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const copiesTier = `fromNamespace: [{label: tier, toLabel: stage, toEnv: TIER}, {label: team, toEnv: TEAM}]`

func TestLabelsAreCopiedFromTheNamespace(t *testing.T) {
	const recorded = `annotations: {podsteward.io/namespace-labels: tier=prod}`
	runMergeCases(t, []mergeCase{
		{
			name: "those that it has, in time for other presets", presets: []string{"a", `selector: {matchLabels: {stage: prod}}, env: [{name: URL, value: $(TIER)}]`, "b", copiesTier},
			want: `metadata: {labels: {stage: prod}, ` + recorded + `}, spec: {containers: [{name: app, env: [{name: TIER, value: prod}, {name: URL, value: $(TIER)}]}]}`,
		},
		{
			name: "the pod's own label stays", pod: `metadata: {labels: {stage: test}}`, presets: []string{"p", copiesTier},
			conflicts: []string{"PodPreset p conflicts with the pod on metadata.labels[stage]: the whole preset was skipped"},
		},
	})
}

func TestRelabellingTheNamespaceOutdatesPods(t *testing.T) {
	presets := presetsOf(t, "p", copiesTier)
	pod := admit(t, podOf(t, ""), presets).Pod
	for now, want := range map[string]PodState{"tier=prod,other=x": Current, "tier=test": Outdated, "other=x": Outdated, "tier=prod,team=": Outdated} {
		set, err := labels.ConvertSelectorToLabelsMap(corev1.LabelMetadataName + "=shop," + now)
		require.NoError(t, err)
		verdicts := []Verdict{{Preset: presets[0], State: want}}
		require.Equal(t, verdicts, Judge(pod, presets, Surroundings{Namespace: set}), now)
		require.Equal(t, verdicts[0], presets[0].Hint(&pod.ObjectMeta, Surroundings{Namespace: set}), now)
	}
}
