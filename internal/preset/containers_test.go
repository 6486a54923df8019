package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestContainersAreAdded(t *testing.T) {
	const pod = `spec: {initContainers: [{name: i2}, {name: i1}], containers: [{name: c2}, {name: c1}]}`
	runMergeCases(t, []mergeCase{
		{
			name: "sidecars are native and first, and init containers last", pod: pod,
			presets: []string{"p", `sidecars: [{name: s, image: s}], initContainers: [{name: setup, image: s}]`},
			want: `spec: {initContainers: [{name: s, image: s, restartPolicy: Always}, {name: i2}, {name: i1}, {name: setup, image: s}],
				containers: [{name: c2}, {name: c1}]}`,
		},
		{
			name: "each sidecar may choose its mode and position", pod: pod,
			presets: []string{"p", `sidecarMode: Regular, sidecars: [{name: last, image: s}, {name: first, image: s, sidecarPosition: First},
				{name: native, image: s, sidecarMode: Native, sidecarPosition: Last}]`},
			want: `metadata: {annotations: {kubectl.kubernetes.io/default-container: c2}},
				spec: {initContainers: [{name: i2}, {name: i1}, {name: native, image: s, restartPolicy: Always}],
				containers: [{name: first, image: s}, {name: c2}, {name: c1}, {name: last, image: s}]}`,
		},
		{
			name: "init containers may come first", pod: pod,
			presets: []string{"p", `initContainerPosition: First, initContainers: [{name: a, image: i}, {name: b, image: i}], sidecars: [{name: s, image: s}]`},
			want: `spec: {initContainers: [{name: a, image: i}, {name: b, image: i}, {name: s, image: s, restartPolicy: Always}, {name: i2}, {name: i1}],
				containers: [{name: c2}, {name: c1}]}`,
		},
		{
			name: "those at the front keep the order of their presets", pod: pod,
			presets: []string{"b", `sidecars: [{name: b, image: s}]`, "a", `sidecars: [{name: a1, image: s}, {name: a2, image: s}]`},
			want: `spec: {initContainers: [{name: a1, image: s, restartPolicy: Always}, {name: a2, image: s, restartPolicy: Always},
				{name: b, image: s, restartPolicy: Always}, {name: i2}, {name: i1}], containers: [{name: c2}, {name: c1}]}`,
		},
		{
			name: "a sidecar gets what every preset gives, unless it says otherwise itself",
			presets: []string{
				"a", `onConflict: Reject, env: [{name: LEVEL, value: info}, {name: A, value: a}]`,
				"b", `sidecarMode: Regular, sidecars: [{name: s, image: s, env: [{name: LEVEL, value: debug}]}]`,
			},
			want: `spec: {containers: [{name: app, env: [{name: LEVEL, value: info}, {name: A, value: a}]},
				{name: s, image: s, env: [{name: LEVEL, value: debug}, {name: A, value: a}]}]}`,
		},
		{
			name:      "a container of the same name conflicts",
			pod:       `spec: {containers: [{name: app}, {name: s, image: own}]}`,
			presets:   []string{"p", `sidecars: [{name: s, image: s}]`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[s]: the whole preset was skipped"},
		},
		{
			name:      "Override replaces it whole",
			pod:       `spec: {containers: [{name: s, image: own, args: [x]}, {name: app}]}`,
			presets:   []string{"p", `onConflict: Override, sidecarMode: Regular, sidecars: [{name: s, image: s}]`},
			want:      `spec: {containers: [{name: s, image: s}, {name: app}]}`,
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[s]: the pod's entry was overridden"},
		},
		{
			name:      "but never takes a regular container away",
			presets:   []string{"p", `onConflict: Override, sidecars: [{name: app, image: s}]`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[app]: the existing entry was kept"},
		},
		{
			name:      "a host port that is taken skips the preset, whatever the policy",
			pod:       `spec: {containers: [{name: app, ports: [{containerPort: 80, hostPort: 8099, protocol: TCP}]}]}`,
			presets:   []string{"p", `onConflict: Keep, sidecars: [{name: s, image: s, ports: [{containerPort: 81, hostPort: 8099}]}]`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[app].ports[hostPort=8099]: the whole preset was skipped"},
		},
		{
			name:    "an init container with a restartPolicy of its own gives its host port back",
			pod:     `spec: {initContainers: [{name: once, restartPolicy: Never, ports: [{containerPort: 80, hostPort: 8099}]}], containers: [{name: app}]}`,
			presets: []string{"p", `sidecarMode: Native, sidecars: [{name: s, image: s, ports: [{containerPort: 81, hostPort: 8099}]}]`},
			want: `spec: {initContainers: [{name: s, image: s, restartPolicy: Always, ports: [{containerPort: 81, hostPort: 8099}]},
				{name: once, restartPolicy: Never, ports: [{containerPort: 80, hostPort: 8099}]}]}`,
		},
		{
			name:      "two presets with different sidecars of one name conflict",
			presets:   []string{"a", `sidecars: [{name: s, image: a}]`, "b", `onConflict: Keep, sidecars: [{name: s, image: b}]`},
			want:      `spec: {initContainers: [{name: s, image: a, restartPolicy: Always}]}`,
			conflicts: []string{"PodPreset b conflicts with PodPreset a on spec.initContainers[s]: the existing entry was kept"},
		},
	})
}

const proxy = `onConflict: Reject, env: [{name: A, value: a}], sidecars: [{name: proxy, image: "proxy:1", ports: [{containerPort: 80}],
	securityContext: {runAsUser: 1337}, startupProbe: {httpGet: {port: 80}}}]`

func TestSecondPassLeavesOtherWebhooksChangesAlone(t *testing.T) {
	presets := presetsOf(t, "p", proxy)
	pod := admit(t, podOf(t, ""), presets).Pod
	sidecar := &pod.Spec.InitContainers[0]
	sidecar.Image, sidecar.SecurityContext.RunAsUser, sidecar.StartupProbe.HTTPGet.Path = "mirror.test/proxy:1", new(int64(1000)), "/mesh"

	result := admit(t, pod, presets)
	require.Empty(t, result.Conflicts)
	require.Empty(t, Patch(pod, result.Pod))
}

func TestContainersOfLaterWebhooksAreConfigured(t *testing.T) {
	presets := presetsOf(t, "p", proxy)
	pod := admit(t, podOf(t, ""), presets).Pod
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "late"})

	require.JSONEq(t, `[{"op": "add", "path": "/spec/containers/1/env", "value": [{"name": "A", "value": "a"}]}]`,
		string(marshal(t, Patch(pod, admit(t, pod, presets).Pod))))
}

func TestItIsTooLateToSkipOnReinvocation(t *testing.T) {
	presets := presetsOf(t, "p", `env: [{name: A, value: a}, {name: B, value: b}]`)
	pod := admit(t, podOf(t, ""), presets).Pod
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "late", Env: []corev1.EnvVar{{Name: "A", Value: "own"}}})

	result := admit(t, pod, presets)
	require.Equal(t, []corev1.EnvVar{{Name: "A", Value: "own"}, {Name: "B", Value: "b"}}, result.Pod.Spec.Containers[1].Env)
	require.Equal(t, Conflicts{{Preset: "p", Field: "spec.containers[late].env[A]", Resolution: Kept}}, result.Conflicts)
}

func TestDebugCopyGetsNoSecondSidecar(t *testing.T) {
	// kubectl debug drops annotations and probes. The API server has added the rest.
	runMergeCases(t, []mergeCase{{
		name: "without a stamp",
		pod: `spec: {containers: [{name: app, env: [{name: A, value: a}]}], initContainers: [{name: proxy, image: "proxy:1",
			restartPolicy: Always, imagePullPolicy: IfNotPresent, ports: [{containerPort: 80, protocol: TCP}], env: [{name: A, value: a}],
			securityContext: {runAsUser: 1337}, volumeMounts: [{name: kube-api-access-x7k2p, mountPath: /token}]}]}`,
		presets: []string{"p", proxy},
	}})
}

func TestRestoredPodKeepsItsEarlierVersion(t *testing.T) {
	old := admit(t, podOf(t, ""), presetsOf(t, "p", `sidecars: [{name: proxy, image: "proxy:1"}]`)).Pod

	result := admit(t, old, presetsOf(t, "p", `sidecars: [{name: proxy, image: "proxy:2"}]`))
	require.Equal(t, old.Spec, result.Pod.Spec)
	require.Equal(t, ReadStamp(old.Annotations), ReadStamp(result.Pod.Annotations))

	result = admit(t, old, presetsOf(t, "p", `onConflict: Override, sidecars: [{name: proxy, image: "proxy:2"}]`))
	require.Len(t, result.Pod.Spec.InitContainers, 1)
	require.Equal(t, "proxy:2", result.Pod.Spec.InitContainers[0].Image)
}
