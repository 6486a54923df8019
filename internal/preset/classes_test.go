package preset

import "testing"

func TestWhatTheAPIServerFilledInMakesWay(t *testing.T) {
	written := func(fields string) string {
		return `metadata: {managedFields: [{manager: m, fieldsType: FieldsV1, fieldsV1: {"f:spec": {` + fields + `}}}]}, `
	}
	const resolved = `spec: {priorityClassName: usual, priority: 10, preemptionPolicy: Never}`
	const sandboxed = `runtimeClassName: kata, overhead: {cpu: "1"}`
	runMergeCases(t, []mergeCase{
		{
			name: "the priority of no class", pod: `spec: {priority: 0, preemptionPolicy: PreemptLowerPriority}`,
			presets: []string{"p", `priorityClassName: standard`}, want: `spec: {priorityClassName: standard}`,
		},
		{
			name: "the cluster's default class", pod: written(``) + resolved,
			presets: []string{"p", `priorityClassName: standard`}, want: written(``) + `spec: {priorityClassName: standard}`,
		},
		{
			name: "but not a class that the pod names", pod: written(`"f:priorityClassName": {}`) + resolved, presets: []string{"p", `priorityClassName: standard`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.priorityClassName: the whole preset was skipped"},
		},
		{
			name: "nor an earlier preset's", pod: written(``) + resolved, presets: []string{"a", `priorityClassName: a`, "b", `onConflict: Override, priorityClassName: b`},
			want:      written(``) + `spec: {priorityClassName: a}`,
			conflicts: []string{"PodPreset b conflicts with PodPreset a on spec.priorityClassName: the existing entry was kept"},
		},
		{name: "the same class keeps its priority", pod: resolved, presets: []string{"p", `priorityClassName: usual`}},
		{
			name: "the overhead of an overridden runtime", pod: `spec: {` + sandboxed + `}`,
			presets: []string{"p", `onConflict: Override, runtimeClassName: gvisor`}, want: `spec: {runtimeClassName: gvisor}`,
			conflicts: []string{"PodPreset p conflicts with the pod on spec.runtimeClassName: the pod's entry was overridden"},
		},
		{
			name: "but not a runtime that may have chosen the nodes", pod: `spec: {nodeSelector: {kata: "1"}, ` + sandboxed + `}`,
			presets:   []string{"p", `onConflict: Override, runtimeClassName: gvisor`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.runtimeClassName: the existing entry was kept"},
		},
		{
			name: "the default grace period", pod: `spec: {terminationGracePeriodSeconds: 30}`,
			presets: []string{"p", `terminationGracePeriodSeconds: 0`}, want: `spec: {terminationGracePeriodSeconds: 0}`,
		},
		{
			name: "but no other", pod: `spec: {terminationGracePeriodSeconds: 5}`, presets: []string{"p", `terminationGracePeriodSeconds: 60`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.terminationGracePeriodSeconds: the whole preset was skipped"},
		},
		{
			name: "a check's short one is no conflict", pod: `metadata: {labels: {podsteward.io/run: check}}, spec: {terminationGracePeriodSeconds: 5}`,
			presets: []string{"p", `onConflict: Reject, terminationGracePeriodSeconds: 60`},
		},
	})
}
