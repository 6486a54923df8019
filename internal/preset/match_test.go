package preset

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

func ancestor(apiVersion, kind, name string, err error) owner.Ancestor {
	a := owner.Ancestor{OwnerReference: metav1.OwnerReference{APIVersion: apiVersion, Kind: kind, Name: name}, Err: err}
	if err == nil {
		a.Labels = map[string]string{"of": name}
	}
	return a
}

func TestSelection(t *testing.T) {
	replicaSet := ancestor("apps/v1", "ReplicaSet", "web-1", nil)
	deployment := owner.Ancestors{replicaSet, ancestor("apps/v1", "Deployment", "web", nil)}
	rollout := owner.Ancestors{replicaSet, ancestor("argoproj.io/v1alpha1", "Rollout", "web", errors.New("forbidden"))}
	for _, c := range []struct {
		name, id, spec, annotations string
		ancestors                   owner.Ancestors
		want                        bool
		unknown                     string
	}{
		{name: "an empty selector", spec: `selector: {}`, want: true},
		{name: "labels", spec: `selector: {matchLabels: {app: web}}`, want: true},
		{name: "other labels", spec: `selector: {matchLabels: {app: db}}`},
		{name: "an opt-out", spec: `selector: {}`, annotations: `podsteward.io/exclude: "true"`},
		{name: "an old tool's opt-out", spec: `selector: {}`, annotations: `poddefault.admission.kubeflow.org/exclude: "true"`},
		{name: "another tool's opt-out", spec: `selector: {}, excludeAnnotations: []`, annotations: `podpreset.admission.kubernetes.io/exclude: "true"`, want: true},
		{name: "no opt-out", spec: `selector: {}`, annotations: `podsteward.io/exclude: "false"`, want: true},
		{name: "a mirror pod", spec: `selector: {}`, annotations: `kubernetes.io/config.mirror: abc`},
		{name: "a namespace selector", id: "cluster/p", spec: `namespaceSelector: {matchLabels: {tier: prod}}`, want: true},
		{name: "another namespace", id: "cluster/p", spec: `namespaceSelector: {matchLabels: {tier: dev}}`},
		{name: "the direct owner", spec: `owner: {kind: ReplicaSet}`, ancestors: deployment, want: true},
		{name: "a grandparent by name", spec: `owner: {kind: Deployment, name: web}`, ancestors: deployment, want: true},
		{name: "a grandparent by labels", spec: `owner: {kind: Deployment, selector: {matchLabels: {of: web}}}`, ancestors: deployment, want: true},
		{name: "not by the pod's labels", spec: `owner: {kind: Deployment, selector: {matchLabels: {app: web}}}`, ancestors: deployment},
		{name: "another name", spec: `owner: {kind: Deployment, name: db}`, ancestors: deployment},
		{name: "the same kind of another group", spec: `owner: {apiGroup: example.com, kind: Deployment}`, ancestors: deployment},
		{name: "both must match", spec: `owner: {kind: Deployment}, selector: {matchLabels: {app: db}}`, ancestors: deployment},
		{name: "a bare pod has no owner", spec: `owner: {kind: Deployment}`},
		{name: "the pod itself", spec: `owner: {kind: Pod, name: web-1-a}`, want: true},
		{name: "a custom kind by name, even unread", spec: `owner: {apiGroup: argoproj.io, kind: Rollout, name: web}`, ancestors: rollout, want: true},
		{name: "an unread custom kind hides no Deployment", spec: `owner: {kind: Deployment}`, ancestors: rollout},
		{
			name: "unread labels are not absent labels", ancestors: rollout,
			spec:    `owner: {apiGroup: argoproj.io, kind: Rollout, selector: {matchExpressions: [{key: x, operator: DoesNotExist}]}}`,
			unknown: "PodPreset p was not applied, because the pod's owner Rollout/web is unknown: forbidden",
		},
		{
			name: "an unread ReplicaSet may hide a Deployment", spec: `owner: {kind: Deployment}`,
			ancestors: owner.Ancestors{ancestor("apps/v1", "ReplicaSet", "web-1", errors.New("timeout"))},
			unknown:   "PodPreset p was not applied, because the pod's owner ReplicaSet/web-1 is unknown: timeout",
		},
		{
			name: "so may any kind, for the moment", spec: `owner: {kind: Deployment}`,
			ancestors: owner.Ancestors{ancestor("example.com/v1", "Shop", "a", owner.ErrUnavailable)},
			unknown:   "PodPreset p was not applied, because the pod's owner Shop/a is unknown: it cannot be read for now",
		},
		{
			name: "so may an unread HookRun", spec: `owner: {kind: Deployment}`,
			ancestors: owner.Ancestors{ancestor("podsteward.io/v1", "HookRun", "web-1", errors.New("timeout"))},
			unknown:   "PodPreset p was not applied, because the pod's owner HookRun/web-1 is unknown: timeout",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.id == "" {
				c.id = "p"
			}
			pod := podOf(t, `metadata: {name: web-1-a, labels: {app: web}, annotations: {`+c.annotations+`}}`)
			result := Apply(pod, presetsOf(t, c.id, c.spec), Surroundings{Namespace: inShop.Namespace, Ancestors: c.ancestors})
			require.Equal(t, c.want, len(result.Selected) == 1)
			if c.unknown == "" {
				require.Empty(t, result.Warnings)
			} else {
				require.Equal(t, []string{c.unknown}, result.Messages())
			}
		})
	}
}

func TestEveryMatchIsAppliedOnceAndInOrder(t *testing.T) {
	runMergeCases(t, []mergeCase{
		{
			name: "cluster presets, then priority, then name",
			presets: []string{
				"b", `env: [{name: FIFTH}]`, "a", `env: [{name: FOURTH}]`, "z", `priority: 5, env: [{name: THIRD}]`,
				"cluster/a", `priority: -1, env: [{name: SECOND}]`, "cluster/z", `env: [{name: FIRST}]`,
			},
			want: `spec: {containers: [{name: app, env: [{name: FIRST}, {name: SECOND}, {name: THIRD}, {name: FOURTH}, {name: FIFTH}]}]}`,
		},
		{
			name:    "a label from one preset selects another",
			presets: []string{"a", `selector: {matchLabels: {db: pg}}, env: [{name: DB}]`, "b", `labels: {db: pg}`},
			want:    `metadata: {labels: {db: pg}}, spec: {containers: [{name: app, env: [{name: DB}]}]}`,
		},
		{
			name: "a preset that its own label deselects still holds its ground",
			presets: []string{
				"a", `selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}, labels: {tier: low}, nodeSelector: {pool: a}`,
				"b", `onConflict: Override, nodeSelector: {pool: b}`,
			},
			want:      `metadata: {labels: {tier: low}}, spec: {nodeSelector: {pool: a}}`,
			conflicts: []string{"PodPreset b conflicts with PodPreset a on spec.nodeSelector[pool]: the existing entry was kept"},
		},
	})
}
