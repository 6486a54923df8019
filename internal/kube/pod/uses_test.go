package pod

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestUses(t *testing.T) {
	mounts := func(subPaths ...string) (list string) {
		for _, path := range subPaths {
			list += `{name: v, subPath: "` + path + `"},`
		}
		return `containers: [{volumeMounts: [` + list + `]}], `
	}
	const (
		plain = `volumes: [{name: v, configMap: {name: a}}]`
		items = `volumes: [{name: v, secret: {secretName: a, items: [{key: k, path: dir/k}, {key: l, path: dir2}]}}]`
	)
	// A use ends in ! if it is required, and in < if it is read.
	for spec, want := range map[string]string{
		`initContainers: [{envFrom: [{secretRef: {name: a}}, {configMapRef: {name: b, optional: true}}]}]`:                             "Secret a/!< ConfigMap b/<",
		`containers: [{env: [{valueFrom: {secretKeyRef: {name: a, key: k}}}, {valueFrom: {configMapKeyRef: {name: b, key: l}}}, {}]}]`: "Secret a/k!< ConfigMap b/l!<",
		mounts("") + plain:      "ConfigMap a/!<",
		mounts() + plain:        "ConfigMap a/!",
		mounts("k") + plain:     "ConfigMap a/! ConfigMap a/k<",
		mounts("k", "") + plain: "ConfigMap a/!<",
		mounts("") + items:      "Secret a/! Secret a/k!< Secret a/l!<",
		mounts("dir") + items:   "Secret a/! Secret a/k!< Secret a/l!",
		mounts("") + `volumes: [{name: v, projected: {sources: [{secret: {name: a, optional: true}}, {configMap: {name: kube-root-ca.crt}}]}}]`: "Secret a/<",
	} {
		var parsed corev1.PodSpec
		require.NoError(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &parsed))
		var got []string
		for _, u := range Uses(&parsed) {
			got = append(got, u.String()+"/"+u.Key+map[bool]string{true: "!"}[u.Required]+map[bool]string{true: "<"}[u.Read])
		}
		require.Equal(t, want, strings.Join(got, " "), spec)
	}
}
