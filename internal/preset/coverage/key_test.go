package coverage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestPodsShareAKeyOnlyIfTheyShareTheirVerdicts(t *testing.T) {
	const first = `{metadata: {name: web-0, labels: {team: shop, index: web-0}, annotations: {podsteward.io/presets: p@1, cni: ip-0},
			ownerReferences: [{controller: true, kind: StatefulSet, name: web, uid: owner-a}]},
		spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
				{matchExpressions: [{key: arch, operator: Exists}], matchFields: [{key: metadata.name, operator: In, values: [node-0]}]}]}}},
			nodeName: node-0, hostname: web-0, containers: [{name: app, image: one, env: [{name: A}], volumeMounts: [{name: kube-api-access-aaaaa}]}],
			volumes: [{name: data, persistentVolumeClaim: {claimName: data-web-0}}, {name: kube-api-access-aaaaa}]}}`
	for name, c := range map[string]struct {
		preset  string
		changes []string
		same    bool
	}{
		"a sibling":                       {changes: []string{"web-0", "web-10", "node-0", "node-1", "aaaaa", "bbbbb", "ip-0", "ip-1"}, same: true},
		"a twin of another owner":         {changes: []string{"owner-a", "owner-b"}, same: true},
		"whose annotations would matter":  {changes: []string{"owner-a", "owner-b"}, preset: "annotations: {a: b}"},
		"a sibling without the content":   {changes: []string{"env: [{name: A}], ", ""}},
		"another image":                   {changes: []string{"one", "two"}},
		"a claim that is not its own":     {changes: []string{"data-web-0", "other"}},
		"another affinity":                {changes: []string{"arch", "pool"}},
		"another value of a copied label": {changes: []string{"team: shop", "team: bank"}, preset: "fromNamespace: [{label: kubernetes.io/metadata.name, toLabel: team}]"},
		"another stamp":                   {changes: []string{"p@1", "p@2"}},
		"an annotation fewer":             {changes: []string{", cni: ip-0", ""}},
		"another value of a label it set": {changes: []string{"team: shop", "team: bank"}, preset: "labels: {team: shop}"},
		"one that it does not select":     {changes: []string{"name: web,", "name: api,"}, preset: "owner: {kind: StatefulSet, name: web}"},
	} {
		object := &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "p"}}
		require.NoError(t, yaml.UnmarshalStrict([]byte("{selector: {}, env: [{name: A}], "+c.preset+"}"), &object.Spec))
		p, errs := preset.Compile(object)
		require.Empty(t, errs)
		keyOf := func(text string) Key {
			var pod corev1.Pod
			require.NoError(t, yaml.UnmarshalStrict([]byte(text), &pod))
			pod.OwnerReferences[0].APIVersion = "apps/v1"
			before := pod.DeepCopy()
			slim := Slim(&pod)
			require.Equal(t, before, &pod)
			return KeyOf(slim, []*preset.Preset{p}, preset.Surroundings{
				Namespace: labels.Set{corev1.LabelMetadataName: "shop"}, Ancestors: owner.Ancestors{{OwnerReference: pod.OwnerReferences[0]}},
			})
		}
		require.Equal(t, c.same, keyOf(first) == keyOf(strings.NewReplacer(c.changes...).Replace(first)), name)
	}
}
