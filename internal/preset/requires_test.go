package preset

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

func TestRequirements(t *testing.T) {
	const env, optOut = `env: [{name: A, value: a}]`, `podsteward.io/exclude: "true"`
	const conflict = "PodPreset p conflicts with the pod on spec.containers[app].env[OWN]: "
	const clashing = `env: [{name: OWN, value: other}]`
	for _, c := range []struct {
		name, annotations, refusal string
		presets                    []string
	}{
		{name: "a required preset ignores an opt-out", annotations: optOut, presets: []string{"p", "required: true, " + env}},
		{name: "it is never skipped", presets: []string{"p", "required: true, " + clashing}, refusal: conflict + "the pod is refused"},
		{name: "but may keep the pod's entry", presets: []string{"p", "required: true, onConflict: Keep, " + clashing}},
		{
			name: "nor left out for want of a volume", presets: []string{"p", `required: true, onConflict: Keep, volumeMounts: [{name: v, mountPath: /v}]`},
			refusal: "PodPreset p needs spec.volumes[v], which the pod lacks: the pod is refused",
		},
		{
			name: "nor for an owner that cannot be read", presets: []string{"p", `required: true, selector: {}, owner: {kind: Deployment}`},
			refusal: "PodPreset p is required and may select the pod, but the pod's owner ReplicaSet/web is unknown: timeout",
		},
		{name: "all that the pod requires applies", annotations: `podsteward.io/requires: " p, cluster/p,"`, presets: []string{"p", env, "cluster/p", env}},
		{
			name: "one of them does not exist", annotations: `podsteward.io/requires: "p,cluster/p"`, presets: []string{"p", env},
			refusal: "the pod requires ClusterPodPreset p, which does not exist, is invalid, or is not for this namespace",
		},
		{
			name: "it does not select the pod", annotations: `podsteward.io/requires: p`, presets: []string{"p", `selector: {matchLabels: {a: b}}`},
			refusal: "the pod requires PodPreset p, which does not select it",
		},
		{
			name: "it might select the pod", annotations: `podsteward.io/requires: p`, presets: []string{"p", `selector: {}, owner: {kind: Deployment}`},
			refusal: "the pod requires PodPreset p, but the pod's owner ReplicaSet/web is unknown: timeout",
		},
		{
			name: "it is skipped", annotations: `podsteward.io/requires: p`, presets: []string{"p", clashing},
			refusal: "the pod requires PodPreset p, but " + conflict + "the whole preset was skipped",
		},
		{
			name: "a stamp does not stand in for it", annotations: `podsteward.io/requires: p, podsteward.io/presets: p@abc`,
			refusal: "the pod requires PodPreset p, which does not exist, is invalid, or is not for this namespace",
		},
		{
			name: "the pod contradicts itself", annotations: `podsteward.io/requires: p, ` + optOut, presets: []string{"p", env},
			refusal: "the pod requires PodPreset p, but opts out of presets with podsteward.io/exclude",
		},
		{
			name: "a malformed entry", annotations: `podsteward.io/requires: shop/p`, presets: []string{"p", env},
			refusal: `"shop/p" in the annotation podsteward.io/requires is not NAME or cluster/NAME`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			pod := podOf(t, `metadata: {annotations: {`+c.annotations+`}}, spec: {containers: [{name: app, env: [{name: OWN}]}]}`)
			around := Surroundings{Namespace: inShop.Namespace, Ancestors: owner.Ancestors{ancestor("apps/v1", "ReplicaSet", "web", errors.New("timeout"))}}
			result := Apply(pod, presetsOf(t, c.presets...), around)
			require.Equal(t, c.refusal, result.Refusal())
			if c.refusal == "" {
				require.Contains(t, ReadStamp(result.Pod.Annotations), ID("p"))
			}
		})
	}
}

func TestMirrorPodsAreNeverRefused(t *testing.T) {
	pod := podOf(t, `metadata: {annotations: {kubernetes.io/config.mirror: a, podsteward.io/requires: absent}}`)
	result := Apply(pod, presetsOf(t, "p", `required: true, env: [{name: A}]`), inShop)
	require.Empty(t, result.Refusal())
	require.Empty(t, Patch(pod, result.Pod))
}
