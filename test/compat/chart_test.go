package compat

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func chartOf(tree string) string { return filepath.Join(tree, "charts/podsteward") }

func render(t *testing.T, chart string, args ...string) string {
	args = append([]string{"template", "podsteward", chart, "--namespace=podsteward", "--kube-version=1.34.0"}, args...)
	status, stdout, stderr := run(t, exec.CommandContext(t.Context(), "helm", args...)) //nolint:gosec // The arguments are the test's.
	require.Zero(t, status, stderr)
	return stdout
}

func ofKind[T any](t *testing.T, manifests, kind string) (found []T) {
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			found = append(found, parse[T](t, document))
		}
	}
	return found
}

// settings returns the leaves of some values, as arguments for --set-json.
func settings(prefix string, values object) (leaves []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if inner := asObject(values[key]); len(inner) > 0 {
			leaves = append(leaves, settings(prefix+key+".", inner)...)
		} else {
			leaves = append(leaves, prefix+key+"="+encode(values[key]))
		}
	}
	return leaves
}

func defaults(t *testing.T, tree string) []string {
	return settings("", parse[object](t, read(t, chartOf(tree), "values.yaml")))
}

func TestChartValuesKeepTheirDefaults(t *testing.T) {
	requireNone(t, missing(defaults(t, released(t)), defaults(t, tested(t))), "gone from values.yaml, or changed")
}

func TestChartAcceptsAllValuesThatItDid(t *testing.T) {
	schema := func(tree string) object {
		root := parse[object](t, read(t, chartOf(tree), "values.schema.json"))
		inline(root, asObject(root["definitions"]))
		return root
	}
	broken := narrowings("values", schema(released(t)), schema(tested(t)))
	requireNone(t, missing(broken, frozen(t, "harmless.txt")), "gone or narrowed in values.schema.json")
}

// inline replaces each reference with its definition.
func inline(schema, definitions object) {
	if reference, has := schema["$ref"].(string); has {
		delete(schema, "$ref")
		maps.Copy(schema, asObject(definitions[strings.TrimPrefix(reference, "#/definitions/")]))
	}
	for _, inner := range schema {
		inline(asObject(inner), definitions)
	}
}

func TestChartKeepsWhatOthersReferTo(t *testing.T) {
	var offered []string
	manifests := render(t, chartOf(tested(t)))
	for _, service := range ofKind[corev1.Service](t, manifests, "Service") {
		for _, port := range service.Spec.Ports {
			offered = append(offered, fmt.Sprint("Service ", service.Name, " has port ", port.Name, " at ", port.Port))
		}
	}
	for _, role := range ofKind[rbacv1.ClusterRole](t, manifests, "ClusterRole") {
		for _, selector := range ptr.Deref(role.AggregationRule, rbacv1.AggregationRule{}).ClusterRoleSelectors {
			offered = append(offered, "a ClusterRole gathers "+metav1.FormatLabelSelector(&selector))
		}
	}
	requireOffered(t, "chart.txt", offered)
}

func TestEachChartValueStillHasAnEffect(t *testing.T) {
	changes := frozen(t, "values.txt")
	for _, value := range defaults(t, released(t)) {
		key, _, _ := strings.Cut(value, "=")
		assert.True(t, slices.ContainsFunc(changes, func(change string) bool { return strings.HasPrefix(change, key+"=") }), "testdata/values.txt lacks %s", key)
	}
	// The CRDs take most of the time of rendering.
	chart := t.TempDir()
	require.NoError(t, os.CopyFS(chart, os.DirFS(chartOf(tested(t)))))
	require.NoError(t, os.RemoveAll(filepath.Join(chart, "files/crds")))
	var args []string
	before := render(t, chart)
	for _, change := range changes {
		args = append(args, "--set-json", change)
		after := render(t, chart, args...)
		assert.True(t, before != after, "%s changes nothing", change)
		before = after
	}
}
