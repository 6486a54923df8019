package preset

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

// TestMain fixes the seed. To search further: go test ./internal/preset -rapid.seed 0 -rapid.checks 100000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// The generators draw from few names and values, so that pods and presets collide all the time.

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func some[T any](t *rapid.T, most int, keys []string, entry func(key string) T) []T {
	var entries []T
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, most, rapid.ID).Draw(t, "") {
		entries = append(entries, entry(key))
	}
	return entries
}

func someMap(t *rapid.T) map[string]string {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "x.io/c"}), rapid.SampledFrom([]string{"1", "2"}), 0, 1).Draw(t, "")
}

func someEnv(t *rapid.T) []corev1.EnvVar {
	return some(t, 3, []string{"A", "B", "C", "D", "E"}, func(name string) corev1.EnvVar {
		return corev1.EnvVar{Name: name, Value: pick(t, "1", "2", "$(A)", "$(B)$(C)")}
	})
}

func someEnvFrom(t *rapid.T) []corev1.EnvFromSource {
	return some(t, 1, []string{"s", "t"}, func(name string) corev1.EnvFromSource {
		return corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Optional: pick(t, nil, new(true))}}
	})
}

func someMounts(t *rapid.T) []corev1.VolumeMount {
	return some(t, 1, []string{"/a", "/b"}, func(path string) corev1.VolumeMount {
		return corev1.VolumeMount{MountPath: path, Name: pick(t, "v", "w")}
	})
}

func someVolumes(t *rapid.T) []corev1.Volume {
	return some(t, 2, []string{"v", "w"}, func(name string) corev1.Volume {
		return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: pick(t, "1", "1", "2")}}}
	})
}

func someTolerations(t *rapid.T) []corev1.Toleration {
	return some(t, 1, []string{"a", "b"}, func(key string) corev1.Toleration {
		return corev1.Toleration{Key: key, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: pick(t, nil, new(int64(5)))}
	})
}

func someResources(t *rapid.T, amounts ...string) corev1.ResourceList {
	if amount := pick(t, append([]string{""}, amounts...)...); amount != "" {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	return nil
}

func someContainer(t *rapid.T, name string) corev1.Container {
	return corev1.Container{
		Name: name, Image: pick(t, "1", "2"), Args: pick(t, nil, []string{"own"}), Env: someEnv(t), EnvFrom: someEnvFrom(t), VolumeMounts: someMounts(t),
		Resources:       corev1.ResourceRequirements{Requests: someResources(t, "1", "3"), Limits: someResources(t, "3")},
		SecurityContext: someSecurity(t),
	}
}

func drawPod(t *rapid.T) *corev1.Pod {
	container := func(name string) corev1.Container { return someContainer(t, name) }
	app := container("app")
	// Kubernetes allows a repeated variable.
	app.Env = append(app.Env, someEnv(t)...)
	app.Env = append(app.Env, pick(t, nil, []corev1.EnvVar{{Name: "SERVICE_BINDING_ROOT", Value: "/own"}})...)
	app.Ports = pick(t, nil, []corev1.ContainerPort{{ContainerPort: 5000}}, []corev1.ContainerPort{{ContainerPort: 5001}})
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: someMap(t), Annotations: someMap(t)},
		Spec: corev1.PodSpec{
			InitContainers: some(t, 1, []string{"init", "s1"}, container),
			Containers:     append(some(t, 1, []string{"other", "s2"}, container), app),
			Volumes:        someVolumes(t), Tolerations: someTolerations(t), NodeSelector: someMap(t),
			ServiceAccountName: pick(t, "", "a"), AutomountServiceAccountToken: pick(t, nil, new(true)),
		},
	}
	drawPodDefaults(t, &pod.Spec)
	return pod
}

func drawPresets(t *rapid.T, policies ...v1.ConflictPolicy) []*Preset {
	var presets []*Preset
	for i := range rapid.IntRange(1, 5).Draw(t, "presets") {
		object := Blank(types.NamespacedName{Namespace: pick(t, "shop", ""), Name: fmt.Sprint("p", i)})
		if cluster, ok := object.(*v1.ClusterPodPreset); ok {
			cluster.Spec.NamespaceSelector = &metav1.LabelSelector{}
		}
		*object.PresetSpec() = v1.PodPresetSpec{
			Selector: pick(t, &metav1.LabelSelector{}, &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"a": "1"}},
				&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "b", Operator: metav1.LabelSelectorOpDoesNotExist}}}),
			Priority: pick[int32](t, 0, 1), Required: pick(t, false, false, false, true), OnConflict: pick(t, policies...), Injection: drawInjection(t),
		}
		drawDefaults(t, &object.PresetSpec().Injection)
		p, errs := Compile(object)
		require.Empty(t, errs)
		presets = append(presets, p)
	}
	return presets
}

func drawInjection(t *rapid.T) v1.Injection {
	return v1.Injection{
		Containers: pick(t, nil, nil, []string{"app"}, []string{"s1", "other"}),
		Env:        someEnv(t), EnvFrom: someEnvFrom(t), VolumeMounts: someMounts(t), Volumes: someVolumes(t),
		Labels: someMap(t), Annotations: someMap(t), NodeSelector: someMap(t), Tolerations: someTolerations(t),
		ServiceAccountName: pick(t, "", "", "a", "b"), AutomountServiceAccountToken: pick(t, nil, nil, new(false)),
		Args:      pick(t, nil, []string{"preset"}),
		Resources: &v1.DefaultResources{Requests: someResources(t, "2"), Limits: someResources(t, "2", "4")},
		CloudSQL: pick(t, nil, nil, &v1.CloudSQL{Instances: []v1.CloudSQLInstance{pick(t,
			v1.CloudSQLInstance{ConnectionString: "p:r:a", PortEnvName: pick(t, "PORT", "OTHER_PORT")},
			v1.CloudSQLInstance{ConnectionString: "p:r:b", Port: new(pick[int32](t, 5001, 9091))},
			v1.CloudSQLInstance{ConnectionString: "p:r:c", UnixSocketPath: "/sockets/c"},
		)}}),
		Bindings: some(t, 1, []string{"db", "cache"}, func(name string) v1.Binding {
			return v1.Binding{Name: name, SecretName: pick(t, "s", "t"), Type: pick(t, "", "sql")}
		}),
		InitContainers: some(t, 1, []string{"init", "setup"}, func(name string) corev1.Container { return someContainer(t, name) }),
		Sidecars: some(t, 2, []string{"s1", "s2", "s3"}, func(name string) v1.Sidecar {
			return v1.Sidecar{Container: someContainer(t, name), SidecarPlacement: v1.SidecarPlacement{
				SidecarMode: pick(t, v1.SidecarNative, v1.SidecarRegular), SidecarPosition: pick(t, v1.SidecarFirst, v1.SidecarLast),
			}}
		}),
	}
}

var allPolicies = []v1.ConflictPolicy{v1.ConflictKeep, v1.ConflictOverride, v1.ConflictSkip, v1.ConflictReject}

func TestMergingIsIdempotent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		presets := drawPresets(t, allPolicies...)
		result := admit(t, drawPod(t), presets)
		if result.Refusal() != "" {
			return
		}
		// Otherwise a pod fresh from admission would be replaced for being out of date, and so would its replacement.
		for _, verdict := range Judge(result.Pod, presets, inShop) {
			require.Contains(t, []PodState{Current, Conflicting}, verdict.State, verdict.Preset.ID)
		}
	})
}

func TestMergingIgnoresTheOrderOfListing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pod, presets := drawPod(t), drawPresets(t, allPolicies...)
		a, b := Apply(pod, presets, inShop), Apply(pod, rapid.Permutation(presets).Draw(t, "shuffled"), inShop)
		require.Equal(t, a.Pod, b.Pod)
		require.Equal(t, a.Conflicts, b.Conflicts)
	})
}

func isSubsequence[T any](short, long []T) bool {
	for _, entry := range long {
		if len(short) > 0 && equal(short[0], entry) {
			short = short[1:]
		}
	}
	return len(short) == 0
}

func TestMergingKeepsAllThatThePodHad(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawPod(t)
		result := Apply(before, drawPresets(t, allPolicies...), inShop)
		after := result.Pod
		require.True(t, contains(toJSON(&after.ObjectMeta)["labels"], toJSON(&before.ObjectMeta)["labels"]), "a label changed")
		var names, kept []string
		for c := range allContainers(before) {
			names = append(names, c.field())
		}
		for c := range allContainers(after) {
			kept = append(kept, c.field())
		}
		require.True(t, isSubsequence(names, kept), "the pod's containers were reordered")

		if len(result.Conflicts.Resolved(Overridden)) > 0 || result.Refusal() != "" {
			return
		}
		after = withoutRewrites(t, before, after)
		require.True(t, contains(toJSON(after), prune(toJSON(before))), "something was lost, and no override is reported")
		for c := range allContainers(before) {
			merged, _ := findContainer(after, c.Name)
			require.True(t, isSubsequence(c.Env, merged.Env), "the pod's variables were reordered")
		}
	})
}

func TestOnlyOverrideOverrides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawPod(t)
		after := Apply(before, drawPresets(t, v1.ConflictKeep, v1.ConflictSkip, v1.ConflictReject), inShop).Pod
		require.True(t, contains(toJSON(withoutRewrites(t, before, after)), prune(toJSON(before))))
	})
}

func TestMergingMakesNoInvalidPod(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawPod(t)
		after := Apply(before, drawPresets(t, allPolicies...), inShop).Pod
		require.Subset(t, contradictions(before), contradictions(after))
		var names []string
		var ports []int32
		for c := range allContainers(after) {
			require.NotContains(t, names, c.Name)
			names = append(names, c.Name)
			if limit, limited := c.Resources.Limits[corev1.ResourceCPU]; limited {
				require.GreaterOrEqual(t, limit.Cmp(c.Resources.Requests[corev1.ResourceCPU]), 0)
			}
			for _, port := range sets.List(sets.New(cloudsql.UsedBy(c.Container)...)) {
				require.NotContains(t, ports, port)
				ports = append(ports, port)
			}
			own, _ := findContainer(before, c.Name)
			for _, mount := range c.VolumeMounts {
				if own.Container == nil || !slices.ContainsFunc(own.VolumeMounts, func(m corev1.VolumeMount) bool { return equal(m, mount) }) {
					require.True(t, slices.ContainsFunc(after.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }))
				}
			}
		}
	})
}
