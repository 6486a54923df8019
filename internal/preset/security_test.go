package preset

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestSecurityContextsAreMergedFieldByField(t *testing.T) {
	const hardened = `containerSecurityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`
	const ofPod = `spec: {securityContext: {runAsUser: 5}}`
	runMergeCases(t, []mergeCase{
		{
			name: "gaps are filled and lists are joined",
			pod: `spec: {securityContext: {fsGroup: 2, supplementalGroups: [1]},
				containers: [{name: app, securityContext: {capabilities: {add: [NET_BIND_SERVICE], drop: [NET_RAW]}}}]}`,
			presets: []string{"p", `securityContext: {runAsNonRoot: true, supplementalGroups: [3, 1]}, ` + hardened},
			want: `spec: {securityContext: {fsGroup: 2, runAsNonRoot: true, supplementalGroups: [1, 3]},
				containers: [{name: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [NET_BIND_SERVICE], drop: [NET_RAW, ALL]}}}]}`,
		},
		{
			name: "a later preset's sidecar gets the defaults that it lacks", pod: `spec: {containers: [{name: app}]}`,
			presets: []string{"a", `onConflict: Reject, containerSecurityContext: {readOnlyRootFilesystem: true, runAsGroup: 1}`,
				"b", `sidecarMode: Regular, sidecars: [{name: s, image: s, securityContext: {readOnlyRootFilesystem: false}}]`},
			want: `spec: {containers: [{name: app, securityContext: {readOnlyRootFilesystem: true, runAsGroup: 1}},
				{name: s, image: s, securityContext: {readOnlyRootFilesystem: false, runAsGroup: 1}}]}`,
		},
		{
			name: "Skip", pod: ofPod, presets: []string{"p", `securityContext: {runAsUser: 1, fsGroup: 1}`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.securityContext.runAsUser: the whole preset was skipped"},
		},
		{
			name: "a container's default does not beat what it inherits", pod: ofPod,
			presets:   []string{"p", `onConflict: Keep, containerSecurityContext: {runAsUser: 1}`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.securityContext.runAsUser: the existing entry was kept"},
		},
		{
			name: "unless it overrides", pod: ofPod, presets: []string{"p", `onConflict: Override, containerSecurityContext: {runAsUser: 1}`},
			want:      `spec: {securityContext: {runAsUser: 5}, containers: [{name: app, securityContext: {runAsUser: 1}}]}`,
			conflicts: []string{"PodPreset p conflicts with the pod on spec.securityContext.runAsUser: the pod's entry was overridden"},
		},
		{
			name: "or that is from the same preset", presets: []string{"p", `securityContext: {runAsUser: 5}, containerSecurityContext: {runAsUser: 1}`},
			want: `spec: {securityContext: {runAsUser: 5}, containers: [{name: app, securityContext: {runAsUser: 1}}]}`,
		},
		{
			name: "an override makes way for a setting that depends on it", pod: `spec: {containers: [{name: app, securityContext: {runAsUser: 0}}]}`,
			presets:   []string{"p", `onConflict: Override, securityContext: {runAsNonRoot: true}, containerSecurityContext: {runAsUser: 1}`},
			want:      `spec: {securityContext: {runAsNonRoot: true}, containers: [{name: app, securityContext: {runAsUser: 1}}]}`,
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[app].securityContext.runAsUser: the pod's entry was overridden"},
		},
		{
			name: "a Windows pod gets only what it may have", pod: `spec: {os: {name: windows}}`,
			presets: []string{"p", `securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, ` + hardened},
			want:    `spec: {os: {name: windows}, securityContext: {runAsNonRoot: true}}`,
		},
		{
			name: "and so does a Linux pod", pod: `spec: {os: {name: linux}}`,
			presets: []string{"p", `securityContext: {windowsOptions: {runAsUserName: u}}, containerSecurityContext: {windowsOptions: {runAsUserName: u}}`},
		},
		{
			name:      "a sidecar that could not start is left out",
			presets:   []string{"a", `securityContext: {runAsNonRoot: true}`, "b", `sidecars: [{name: s, image: s, securityContext: {runAsUser: 0}}]`},
			want:      `spec: {securityContext: {runAsNonRoot: true}}`,
			conflicts: []string{"PodPreset b conflicts with PodPreset a on spec.securityContext.runAsNonRoot: the whole preset was skipped"},
		},
	})
}

func TestNotEvenOverrideMakesAPodThatCannotRun(t *testing.T) {
	const own, noEscalation = "spec.containers[app].securityContext.", `containerSecurityContext: {allowPrivilegeEscalation: false}`
	app := func(fields string) string { return `spec: {containers: [{name: app, ` + fields + `}]}` }
	var cases []mergeCase
	for _, c := range [][3]string{
		{app(`securityContext: {privileged: true}`), noEscalation, own + "privileged"},
		{app(`securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}`), noEscalation, own + "capabilities.add[CAP_SYS_ADMIN]"},
		{app(`securityContext: {allowPrivilegeEscalation: false}`), `containerSecurityContext: {privileged: true}`, own + "allowPrivilegeEscalation"},
		{app(`securityContext: {capabilities: {add: [NET_RAW]}}`), `containerSecurityContext: {capabilities: {drop: [NET_RAW]}}`, own + "capabilities.add[NET_RAW]"},
		{app(`securityContext: {runAsUser: 0}`), `securityContext: {runAsNonRoot: true}`, own + "runAsUser"},
		{`spec: {securityContext: {runAsUser: 0}}`, `containerSecurityContext: {runAsNonRoot: true}`, "spec.securityContext.runAsUser"},
		{`spec: {securityContext: {runAsNonRoot: true}}`, `securityContext: {runAsUser: 0}`, "spec.securityContext.runAsNonRoot"},
		{`spec: {hostNetwork: true}`, `securityContext: {sysctls: [{name: net.ipv4.ip_local_port_range, value: "1 2"}]}`, "spec.hostNetwork"},
		{`spec: {hostIPC: true}`, `securityContext: {sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]}`, "spec.hostIPC"},
		{``, `containerSecurityContext: {procMount: Unmasked}`, "spec.hostUsers"},
		{
			app(`securityContext: {privileged: true}, volumeMounts: [{name: v, mountPath: /v, mountPropagation: Bidirectional}]`),
			`containerSecurityContext: {privileged: false}`, "spec.containers[app].volumeMounts[/v]",
		},
		{
			`metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}`,
			`containerSecurityContext: {appArmorProfile: {type: RuntimeDefault}}`, "metadata.annotations[container.apparmor.security.beta.kubernetes.io/app]",
		},
	} {
		cases = append(cases, mergeCase{
			name: c[2], pod: c[0], presets: []string{"p", "onConflict: Override, " + c[1]},
			conflicts: []string{"PodPreset p conflicts with the pod on " + c[2] + ": the existing entry was kept"},
		})
	}
	runMergeCases(t, cases)
}

// A newer k8s.io/api brings its fields into the CRD, where they would be accepted and have no effect.
func TestEveryFieldOfASecurityContextIsMerged(t *testing.T) {
	fill := func(context reflect.Value) {
		for _, field := range context.Elem().Fields() {
			if field.Kind() == reflect.Slice {
				field.Set(reflect.MakeSlice(field.Type(), 1, 1))
			} else {
				field.Set(reflect.New(field.Type().Elem()))
			}
		}
	}
	object := parsePreset(t, "p", `securityContext: {}, containerSecurityContext: {}`)
	want := object.PresetSpec()
	fill(reflect.ValueOf(want.SecurityContext))
	fill(reflect.ValueOf(want.ContainerSecurityContext))
	want.ContainerSecurityContext.Capabilities.Add = []corev1.Capability{"CHOWN"}
	p, errs := Compile(object)
	require.Empty(t, errs)

	pod := admit(t, podOf(t, ""), []*Preset{p}).Pod
	require.Equal(t, want.SecurityContext, pod.Spec.SecurityContext)
	require.Equal(t, want.ContainerSecurityContext, pod.Spec.Containers[0].SecurityContext)
}
