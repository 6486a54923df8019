package inject

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
)

func presetFile(kind, selection string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, spec: {%s, env: [{name: A, value: injected}]}}", v1.GroupVersion, kind, selection)
}

const (
	podSpec    = "spec: {containers: [{name: c, image: i}]}"
	pod        = "{apiVersion: v1, kind: Pod, metadata: {name: p}, " + podSpec + "}"
	deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {" + podSpec + "}}}"
)

func run(t *testing.T, documents ...string) (Preview, error) {
	t.Helper()
	objects, err := manifest.Parse("f", []byte(strings.Join(documents, "\n---\n")))
	require.NoError(t, err)
	return Run(objects, Options{Namespace: "shop", Exempt: []string{"system"}})
}

func TestPresetsSelectAsTheyWouldInACluster(t *testing.T) {
	all := presetFile("PodPreset", "selector: {}")
	byOwner := presetFile("PodPreset", "owner: {kind: Deployment, name: web}")
	byNamespace := presetFile("ClusterPodPreset", "selector: {}, namespaceSelector: {matchLabels: {team: a}}")
	in := func(namespace string) string {
		return strings.Replace(pod, "name: p", "name: p, namespace: "+namespace, 1)
	}
	for name, c := range map[string]struct {
		documents []string
		injected  string
		warning   string
	}{
		"pods and workloads":          {[]string{pod, deployment, all, "{apiVersion: v1, kind: Service}"}, "Pod/p Deployment/web", ""},
		"a custom workload":           {[]string{all, strings.Replace(deployment, "apps/v1, kind: Deployment", "x.io/v1, kind: App", 1)}, "App/web", ""},
		"by owner":                    {[]string{byOwner, pod, deployment}, "Deployment/web", ""},
		"the later of two presets":    {[]string{all, byOwner, pod, deployment}, "Deployment/web", ""},
		"a labelled namespace":        {[]string{byNamespace, pod, "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}"}, "Pod/p", ""},
		"a namespace that is unknown": {[]string{byNamespace, pod}, "", "Namespace shop is not in the files"},
		"its labels are to be copied": {[]string{presetFile("PodPreset", "selector: {}, fromNamespace: [{label: team, toEnv: TEAM}]"), pod}, "Pod/p", "copies labels from the namespace, but Namespace shop is not"},
		"another namespace":           {[]string{all, in("other")}, "", "it is in namespace shop, and no pod or workload is"},
		"an exempt namespace":         {[]string{presetFile("ClusterPodPreset", "selector: {}, namespaceSelector: {}"), in("system")}, "", "selects nothing"},
		"a foreign preset":            {[]string{"{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset}", pod}, "", "ignored, because its apiVersion"},
		"no pods":                     {[]string{all}, "", "no pod or workload"},
	} {
		t.Run(name, func(t *testing.T) {
			preview, err := run(t, c.documents...)
			require.NoError(t, err)
			var injected []string
			for _, item := range preview.Items {
				if strings.Contains(string(item.After), "injected") {
					injected = append(injected, item.Object.Describe())
				}
			}
			require.Equal(t, c.injected, strings.Join(injected, " "))
			require.Equal(t, c.warning == "", len(preview.Warnings) == 0, preview.Warnings)
			require.Contains(t, strings.Join(preview.Warnings, "\n"), c.warning)
		})
	}
}

func TestOnlyWhatIsInjectedChanges(t *testing.T) {
	preview, err := run(t, presetFile("PodPreset", "selector: {}"),
		"{apiVersion: batch/v1, kind: CronJob, metadata: {name: j}, spec: {jobTemplate: {spec: {template: {metadata: null, spec: {future: 1, containers: [{name: c}]}}}}}}")
	require.NoError(t, err)
	var after struct {
		Spec struct {
			JobTemplate struct {
				Spec struct {
					Template struct{ Spec json.RawMessage }
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal(preview.Items[0].After, &after))
	require.JSONEq(t, `{"future": 1, "containers": [{"name": "c", "env": [{"name": "A", "value": "injected"}]}]}`, string(after.Spec.JobTemplate.Spec.Template.Spec))
}

func TestMistakesNameTheObjectAndTheField(t *testing.T) {
	for document, want := range map[string]string{
		presetFile("PodPreset", "selecter: {}"):                        `f:1: PodPreset/a: unknown field "spec.selecter"`,
		presetFile("PodPreset", "description: none"):                   "f:1: PodPreset/a: spec.selector: Required value",
		"{apiVersion: v1, kind: Pod, metadata: {name: p}}":             "f:1: Pod/p: spec.containers is missing",
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}}": "f:1: Deployment/d: spec.template.spec.containers is missing",
	} {
		_, err := run(t, document)
		require.ErrorContains(t, err, want)
	}
}
