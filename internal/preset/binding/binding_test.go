package binding

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func TestVolumeIsNamedAfterTheBindingIfThatMakesAShortLabel(t *testing.T) {
	for name, want := range map[string]string{
		"db":                    "binding-db",
		strings.Repeat("a", 41): "binding-" + strings.Repeat("a", 41),
		strings.Repeat("a", 42): "binding-7a538607fdaa",
		"orders.db":             "binding-4ef9bcf8edc2",
	} {
		require.Equal(t, want, volumeName(v1.Binding{Name: name}), name)
	}
}

func TestExpandProjectsTheSecretAndItsOverrides(t *testing.T) {
	env := []v1.BindingEnv{{Name: "KIND", Key: "type"}}
	for name, test := range map[string]struct {
		binding v1.Binding
		want    string
	}{
		"a variable comes from the Secret": {v1.Binding{Name: "db", SecretName: "login", Env: env}, `
env: [{name: KIND, valueFrom: {secretKeyRef: {name: login, key: type}}}]
volumes: [{name: binding-db, projected: {sources: [{secret: {name: login}}]}}]`},
		"overrides come after the Secret, and hold for variables too": {v1.Binding{Name: "db", SecretName: "login", Type: "mysql", Provider: "acme", Env: env}, `
annotations: {bindings.podsteward.io/binding-db.type: mysql, bindings.podsteward.io/binding-db.provider: acme}
env: [{name: KIND, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['bindings.podsteward.io/binding-db.type']"}}}]
volumes:
- name: binding-db
  projected:
    sources:
    - secret: {name: login}
    - downwardAPI: {items: [{path: type, fieldRef: {fieldPath: "metadata.annotations['bindings.podsteward.io/binding-db.type']"}}]}
    - downwardAPI: {items: [{path: provider, fieldRef: {fieldPath: "metadata.annotations['bindings.podsteward.io/binding-db.provider']"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			var want, got v1.Injection
			require.NoError(t, yaml.UnmarshalStrict([]byte(test.want), &want))
			Expand(test.binding, &got)
			require.Equal(t, want, got)
		})
	}
}

func TestBindingsAreMountedUnderTheRootInForce(t *testing.T) {
	root := func(value string) corev1.EnvVar { return corev1.EnvVar{Name: RootVariable, Value: value} }
	under := func(path string) []corev1.VolumeMount {
		return []corev1.VolumeMount{{Name: "binding-db", MountPath: path, ReadOnly: true}}
	}
	for name, test := range map[string]struct {
		env  []corev1.EnvVar
		want []corev1.VolumeMount
	}{
		"the default":          {[]corev1.EnvVar{{Name: "HOME", Value: "/home"}}, under("/bindings/db")},
		"the container's own":  {[]corev1.EnvVar{root("/etc/own/")}, under("/etc/own/db")},
		"the last of two":      {[]corev1.EnvVar{root("/first"), root("/last")}, under("/last/db")},
		"not a relative path":  {[]corev1.EnvVar{root("own")}, nil},
		"not with a reference": {[]corev1.EnvVar{root("/$(HOME)")}, nil},
		"not from a source":    {[]corev1.EnvVar{{Name: RootVariable, ValueFrom: &corev1.EnvVarSource{}}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			mounts, known := Mounts([]v1.Binding{{Name: "db"}}, Root(test.env))
			require.Equal(t, test.want, mounts)
			require.Equal(t, test.want != nil, known)
		})
	}
}

func TestValidateNamesTheFieldAtFault(t *testing.T) {
	for name, test := range map[string]struct {
		binding v1.Binding
		want    []string
	}{
		"valid":             {v1.Binding{Name: "orders.db", SecretName: "login", Env: []v1.BindingEnv{{Key: "user_name"}}}, nil},
		"a path as name":    {v1.Binding{Name: "a/b", SecretName: "login"}, []string{"binding.name"}},
		"the root folder":   {v1.Binding{Name: ".", SecretName: "login"}, []string{"binding.name"}},
		"the parent folder": {v1.Binding{Name: "..", SecretName: "login"}, []string{"binding.name"}},
		"empty":             {v1.Binding{}, []string{"binding.name", "binding.secretName"}},
		"a bad key":         {v1.Binding{Name: "db", SecretName: "login", Env: []v1.BindingEnv{{Key: "a"}, {Key: "a b"}}}, []string{"binding.env[1].key"}},
	} {
		t.Run(name, func(t *testing.T) {
			var fields []string
			for _, err := range Validate(test.binding, field.NewPath("binding")) {
				fields = append(fields, err.Field)
			}
			require.Equal(t, test.want, fields)
		})
	}
}
