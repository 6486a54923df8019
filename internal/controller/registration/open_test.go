package registration

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

func clusterPreset(t require.TestingT, name string, namespaces *metav1.LabelSelector) *preset.Preset {
	object := &v1.ClusterPodPreset{ObjectMeta: metav1.ObjectMeta{Name: name}}
	object.Spec.NamespaceSelector = namespaces
	return compile(t, object)
}

func compile(t require.TestingT, object v1.Preset) *preset.Preset {
	spec := object.PresetSpec()
	spec.Selector, spec.Env = &metav1.LabelSelector{}, []corev1.EnvVar{{Name: "A"}}
	p, errs := preset.Compile(object)
	require.Empty(t, errs)
	return p
}

func calls(t require.TestingT, entries []admissionv1.MutatingWebhook, namespace labels.Set) (n int) {
	for _, entry := range entries {
		selector, err := metav1.LabelSelectorAsSelector(entry.NamespaceSelector)
		require.NoError(t, err)
		if selector.Matches(namespace) {
			n++
		}
	}
	return n
}

func withOwnLabels(t *testing.T, n int) (presets []*preset.Preset, all labels.Set) {
	all = labels.Set{corev1.LabelMetadataName: "shop"}
	for i := range n {
		key := fmt.Sprint("has-", i)
		presets, all[key] = append(presets, clusterPreset(t, key, &metav1.LabelSelector{MatchLabels: map[string]string{key: "yes"}})), "yes"
	}
	return presets, all
}

func TestOverlappingSelectorsCostOneCall(t *testing.T) {
	other := labels.Set{corev1.LabelMetadataName: "other"}
	for count, wantOfOther := range map[int]int{7: 0, maxSelectorEntries: 0, maxSelectorEntries + 1: 1} {
		presets, all := withOwnLabels(t, count)
		entries := planner{exempt: []string{"kube-system"}}.failOpen(presets)
		require.Equal(t, 1, calls(t, entries, all), count)
		require.Equal(t, wantOfOther, calls(t, entries, other), count)
		all[corev1.LabelMetadataName] = "kube-system"
		require.Zero(t, calls(t, entries, all), count)
	}
}

var (
	someKey   = rapid.SampledFrom([]string{"a", "b", "c", "d", corev1.LabelMetadataName})
	someValue = rapid.SampledFrom([]string{"x", "y", "z"})

	someRequirement = rapid.Custom(func(t *rapid.T) metav1.LabelSelectorRequirement {
		r := metav1.LabelSelectorRequirement{Key: someKey.Draw(t, "key"), Operator: rapid.SampledFrom(slices.Sorted(maps.Keys(opposites))).Draw(t, "operator")}
		if r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpNotIn {
			r.Values = rapid.SliceOfN(someValue, 1, 2).Draw(t, "values")
		}
		return r
	})

	somePreset = rapid.Custom(func(t *rapid.T) *preset.Preset {
		if rapid.IntRange(0, 4).Draw(t, "kind") == 0 {
			return compile(t, &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: someValue.Draw(t, "namespace"), Name: "p"}})
		}
		return clusterPreset(t, "p", &metav1.LabelSelector{
			MatchLabels: rapid.MapOfN(someKey, someValue, 0, 1).Draw(t, "labels"), MatchExpressions: rapid.SliceOfN(someRequirement, 1, 3).Draw(t, "expressions"),
		})
	})
)

func TestEveryCoveredNamespaceHasExactlyOneEntry(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	plan := planner{exempt: []string{"z"}}
	rapid.Check(t, func(t *rapid.T) {
		presets := rapid.SliceOfN(somePreset, 1, 8).Draw(t, "presets")
		planned := rapid.IntRange(0, len(presets)).Draw(t, "planned")
		entries := plan.failOpen(presets[:planned])
		for _, p := range presets[planned:min(planned+2, len(presets))] {
			if !covers(entries, scopeOf(p)) {
				entries = append(entries, plan.reservation(p, entries, time.Unix(0, 0))...)
			}
		}
		presets = presets[:min(planned+2, len(presets))]

		names := sets.New[string]()
		for _, entry := range entries {
			require.Empty(t, validation.IsDNS1123Subdomain(entry.Name))
			names.Insert(entry.Name)
		}
		require.Len(t, names, len(entries))
		for _, p := range presets {
			require.True(t, covers(entries, scopeOf(p)))
		}
		for range 30 {
			namespace := labels.Set(rapid.MapOf(someKey, someValue).Draw(t, "namespace"))
			namespace[corev1.LabelMetadataName] = someValue.Draw(t, "name")
			covered := covers(entries, everywhere) || slices.ContainsFunc(presets, func(p *preset.Preset) bool { return p.Covers(namespace) })
			want := 0
			if covered && namespace[corev1.LabelMetadataName] != "z" {
				want = 1
			}
			require.Equal(t, want, calls(t, entries, namespace), namespace)
		}
	})
}
