package convert

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/test/corpus"
)

func foreign(apiVersion, kind, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec: {%s}\n", apiVersion, kind, spec)
}

// requireConverts checks that an error names its place, and that all else can be applied and is converted no further.
func requireConverts(t *testing.T, file string, options Options) {
	t.Helper()
	objects, err := manifest.Parse("f", []byte(file))
	if err != nil {
		return
	}
	result, err := Convert(objects, options)
	if err != nil {
		require.Zero(t, result)
		require.Regexp(t, `^(f|ConfigMap|Secret|the stock modules)\b`, err.Error())
		return
	}
	written, err := json.Marshal(result.Objects)
	require.NoError(t, err)
	objects, err = manifest.Parse("f", written)
	require.NoError(t, err)
	require.Len(t, objects, len(result.Objects))
	for _, object := range objects {
		if typed, err := known.New(object.GroupVersionKind()); err == nil && object.APIVersion == v1.GroupVersion.String() && !strings.Contains(file, v1.GroupVersion.Group) {
			require.NoError(t, object.DecodeStrict(typed))
		}
	}
}

var known = scheme.New()

func FuzzConvert(f *testing.F) {
	corpus.Add(f, 600,
		foreign("settings.k8s.io/v1alpha1", "PodPreset", `selector: {matchLabels: {a: b}}, env: [{name: A, value: 1}], volumes: {name: v}`),
		foreign("kubeflow.org/v1alpha1", "PodDefault", `desc: Logs, sidecars: [{name: s, image: s}], command: [a]`),
		foreign("cloudsql.cloud.google.com/v1", "AuthProxyWorkload", `instances: [{connectionString: "p:r:i", port: 5432}], workloadSelector: {kind: Deployment.v1.apps, name: web}`),
		foreign("servicebinding.io/v1", "ServiceBinding", `service: {kind: Secret, name: s}, workload: {apiVersion: apps/v1, kind: Deployment, name: web}, env: [{name: A, key: a}]`),
		foreign("binding.operators.coreos.com/v1alpha1", "ServiceBinding", `application: {group: apps, resource: deployments, name: web}, services: [{version: v1, kind: Secret, name: db}]`),
		foreign("comcast.github.io/v1", "KuberhealthyCheck", `runInterval: 2m, timeout: "90", podSpec: {containers: [{name: c, image: i}]}`),
		foreign("kuberhealthy.github.io/v2", "HealthCheck", `singleRunOnly: true, podSpec: {spec: {containers: [{name: c, image: i}]}}`),
		foreign("monitoring.coreos.com/v1", "Probe", `module: http_2xx, interval: 1d2h, targets: {staticConfig: {static: ["https://me:pw@a.test/x?t=1", "b:80"]}}`),
		foreign("v1", "DeploymentConfig", podTemplate+`strategy: {type: Recreate, recreateParams: {pre: {failurePolicy: Retry, execNewPod: {containerName: c, command: [m]}}}},
  triggers: [{type: ImageChange, imageChangeParams: {containerNames: [c], from: {name: "i:1"}}}]`)+"---\n"+foreign("v1", "Service", `selector: {deploymentconfig: a}`),
		`{apiVersion: v1, kind: Template, labels: {a: "${R}"}, parameters: [{name: R, value: "2"}], objects: [{apiVersion: v1, kind: DeploymentConfig, metadata: {name: a}, spec: {`+podTemplate+`replicas: "${{R}}"}}]}`)
	f.Fuzz(func(t *testing.T, file string) { requireConverts(t, file, Options{}) })
}

func FuzzBlackboxConfig(f *testing.F) {
	corpus.Add(f, 100, modules, `config: {modules: {api: {prober: dns, timeout: 1s, dns: {query_name: a, query_type: SRV}}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		config, err := ParseBlackboxConfig("f", []byte(content))
		if err != nil {
			return
		}
		require.NotEmpty(t, config.Modules)
		for _, module := range []string{"api", "tls", "mx", "health", "login"} {
			requireConverts(t, foreign("monitoring.coreos.com/v1", "Probe", `module: `+module+`, targets: {staticConfig: {static: ["a:1"]}}`), Options{Blackbox: []BlackboxConfig{config}})
		}
	})
}

func FuzzGenerate(f *testing.F) {
	corpus.Add(f, 200, `user[A-Z0-9]{3}`, `[\w]{8}-[\A~-~]{255}`, `[z-a]{1}`, `[äö]{9}`)
	f.Fuzz(func(t *testing.T, expression string) {
		value, err := generate(expression)
		if err != nil || !utf8.ValidString(expression) {
			return
		}
		length := utf8.RuneCountInString(expression)
		for _, match := range randomPart.FindAllStringSubmatch(expression, -1) {
			n, _ := strconv.Atoi(match[2])
			length += n - utf8.RuneCountInString(match[0])
		}
		require.Len(t, []rune(value), length)
		require.True(t, utf8.ValidString(value), "%q", value)
	})
}
