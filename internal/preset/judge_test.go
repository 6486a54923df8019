package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestPodsAreJudgedByTheirSpec(t *testing.T) {
	const env, sidecar = `env: [{name: A, value: a}]`, `sidecars: [{name: s, image: s}]`
	const ownValue = `spec: {containers: [{name: app, env: [{name: A, value: own}]}]}`
	for _, c := range []struct {
		name, pod string
		then, now []string
		tamper    func(*corev1.Pod)
		want      map[ID]PodState
	}{
		{name: "injected", then: []string{"p", env}, now: []string{"p", env}, want: map[ID]PodState{"p": Current}},
		{name: "with a native sidecar", then: []string{"p", sidecar}, now: []string{"p", sidecar}, want: map[ID]PodState{"p": Current}},
		{name: "older than the preset", now: []string{"p", env}, want: map[ID]PodState{"p": Missed}},
		{name: "lacking only a default", now: []string{"p", `resources: {limits: {cpu: 1}}`}, want: map[ID]PodState{"p": Missed}},
		{name: "a changed value", then: []string{"p", `env: [{name: A, value: old}]`}, now: []string{"p", env}, want: map[ID]PodState{"p": Outdated}},
		{name: "a dropped entry", then: []string{"p", env + ", " + sidecar}, now: []string{"p", env}, want: map[ID]PodState{"p": Outdated}},
		{name: "a changed priority", then: []string{"p", env}, now: []string{"p", env + ", priority: 1"}, want: map[ID]PodState{"p": Current}},
		{name: "skipped", pod: ownValue, then: []string{"p", env}, now: []string{"p", env}, want: map[ID]PodState{"p": Conflicting}},
		{name: "it would be skipped", pod: ownValue, now: []string{"p", env}, want: map[ID]PodState{"p": Conflicting}},
		{name: "it would be refused", pod: ownValue, now: []string{"p", env + ", onConflict: Reject"}, want: map[ID]PodState{"p": Conflicting}},
		{name: "skipped, but now overriding", pod: ownValue, then: []string{"p", env}, now: []string{"p", env + ", onConflict: Override"}, want: map[ID]PodState{"p": Missed}},
		{name: "kept", pod: ownValue, then: []string{"p", env + ", onConflict: Keep"}, now: []string{"p", env + ", onConflict: Keep"}, want: map[ID]PodState{"p": Current}},
		{name: "opted out", pod: `metadata: {annotations: {podsteward.io/exclude: "true"}}`, now: []string{"p", env}, want: map[ID]PodState{}},
		{
			name: "it has all of it by itself", pod: `spec: {containers: [{name: app, env: [{name: A, value: a}]}]}`,
			now: []string{"p", env}, want: map[ID]PodState{"p": Current},
		},
		{
			name: "a stamp without the content", then: []string{"p", sidecar}, now: []string{"p", sidecar},
			tamper: func(pod *corev1.Pod) { pod.Spec.InitContainers = nil }, want: map[ID]PodState{"p": Missed},
		},
		{
			name: "nor another's rewrites and appended values", then: []string{"a", toMirror + `, envAppend: [{name: A, value: more}]`},
			now:  []string{"a", toMirror + `, envAppend: [{name: A, value: more}]`, "b", sidecar + `, volumes: [{name: v, image: {reference: v}}]`},
			want: map[ID]PodState{"a": Current, "b": Missed},
		},
		{name: "an image from elsewhere", pod: `spec: {containers: [{name: app, image: app}]}`, now: []string{"p", toMirror}, want: map[ID]PodState{"p": Missed}},
		{name: "lacking an appended value", pod: ownValue, now: []string{"p", `envAppend: [{name: A, value: more}]`}, want: map[ID]PodState{"p": Missed}},
		{
			name: "missing one preset's sidecar is not missing another's variables",
			then: []string{"a", env}, now: []string{"a", env, "b", sidecar}, want: map[ID]PodState{"a": Current, "b": Missed},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			pod := admit(t, podOf(t, c.pod), presetsOf(t, c.then...)).Pod
			if c.tamper != nil {
				c.tamper(pod)
			}
			got := map[ID]PodState{}
			for _, verdict := range Judge(pod, presetsOf(t, c.now...), inShop) {
				got[verdict.Preset.ID] = verdict.State
			}
			require.Equal(t, c.want, got)
		})
	}
}
