package preset

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

const (
	servesHTTP = `{name: app, ports: [{name: http, containerPort: 80}]}`
	exporter   = `{name: s, image: s, ports: [{name: http, containerPort: 91}, {name: own, containerPort: 92}], readinessProbe: {httpGet: {port: http}}}`
	inFront    = `sidecarMode: Regular, sidecarPosition: First, sidecars: [` + exporter + `]`
)

func TestSidecarTakesNothingThatIsMeantForTheApp(t *testing.T) {
	const pod = `spec: {containers: [` + servesHTTP + `]}`
	const yielded = `spec: {containers: [{name: s, image: s, ports: [{containerPort: 91}, {name: own, containerPort: 92}], readinessProbe: {httpGet: {port: 91}}}, ` + servesHTTP + `]}`
	runMergeCases(t, []mergeCase{
		{
			name: "in front", pod: pod, presets: []string{"p", inFront},
			want:     `metadata: {annotations: {kubectl.kubernetes.io/default-container: app}}, ` + yielded,
			warnings: []string{`PodPreset p adds s without the name of its port 91: a Service that sends to "http" is to reach spec.containers[app]`},
		},
		{name: "a copy without a stamp is recognised", pod: yielded, presets: []string{"p", inFront}},
		{
			name: "behind, it keeps its names", pod: pod, presets: []string{"p", `sidecarMode: Regular, sidecars: [` + exporter + `]`},
			want: `spec: {containers: [` + servesHTTP + `, ` + exporter + `]}`,
		},
		{
			name: "the pod's choice of a default stays", pod: `metadata: {annotations: {kubectl.kubernetes.io/default-container: s}}`, presets: []string{"p", inFront},
			want: `metadata: {annotations: {kubectl.kubernetes.io/default-container: s}}, spec: {containers: [` + exporter + `, {name: app}]}`,
		},
	})
}

func TestPodWhoseSidecarHasTheNameAlreadyIsCurrent(t *testing.T) {
	presets := presetsOf(t, "p", inFront)
	pod := podOf(t, `spec: {containers: [`+exporter+`, `+servesHTTP+`]}`)
	setAnnotation(pod, v1.PresetsAnnotation, "p@"+presets[0].Hash)
	require.Equal(t, []Verdict{{Preset: presets[0], State: Current}}, Judge(pod, presets, inShop))
	require.Empty(t, Patch(pod, Apply(pod, presets, inShop).Pod))
}
