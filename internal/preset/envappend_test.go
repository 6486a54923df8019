package preset

import "testing"

func TestAppendingToVariables(t *testing.T) {
	const agent, secret = `envAppend: [{name: OPTS, value: -agent}]`, `{name: OPTS, valueFrom: {secretKeyRef: {name: s, key: k}}}`
	env := func(entries string) string { return `spec: {containers: [{name: app, env: [` + entries + `]}]}` }
	opts := func(value string) string { return env(`{name: OPTS, value: "` + value + `"}`) }
	runMergeCases(t, []mergeCase{
		{name: "after the pod's value", pod: opts("-Xmx1g"), presets: []string{"p", agent}, want: opts("-Xmx1g -agent")},
		{name: "to a variable that is not there", presets: []string{"p", agent}, want: opts("-agent")},
		{name: "to an empty one", pod: opts(""), presets: []string{"p", agent}, want: opts("-agent")},
		{name: "not if the list has the item", pod: opts("-agent -Xmx1g"), presets: []string{"p", agent}},
		{name: "but if it has a longer one", pod: opts("-agents"), presets: []string{"p", agent}, want: opts("-agents -agent")},
		{
			name: "to the entry in force", pod: env(`{name: OPTS, value: a}, {name: OPTS, value: $(OPTS) b}`), presets: []string{"p", agent},
			want: env(`{name: OPTS, value: a}, {name: OPTS, value: $(OPTS) b -agent}`),
		},
		{
			name: "to what a later preset sets, with another separator too", want: opts("-Xmx1g -agent:more"),
			presets: []string{"a", agent, "b", `onConflict: Reject, env: [{name: OPTS, value: -Xmx1g}]`, "c", `envAppend: [{name: OPTS, value: more, separator: ":"}]`},
		},
		{
			name: "after what the item refers to", pod: env(`{name: OPTS, value: a}, {name: HOME, value: /h}`),
			presets: []string{"p", `envAppend: [{name: OPTS, value: $(HOME)}]`}, want: env(`{name: HOME, value: /h}, {name: OPTS, value: a $(HOME)}`),
		},
		{
			name: "never to valueFrom", pod: env(secret), presets: []string{"p", "onConflict: Override, " + agent},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[app].env[OPTS]: the existing entry was kept"},
		},
		{
			name: "which a later preset may not bring", presets: []string{"a", agent, "b", `env: [` + secret + `]`}, want: opts("-agent"),
			conflicts: []string{"PodPreset b conflicts with PodPreset a on spec.containers[app].env[OPTS].value: the whole preset was skipped"},
		},
		{
			name: "envFrom may have a value", pod: `spec: {containers: [{name: app, envFrom: [{secretRef: {name: s}}]}]}`, presets: []string{"p", agent},
			want: `spec: {containers: [{name: app, envFrom: [{secretRef: {name: s}}], env: [{name: OPTS, value: -agent}]}]}`,
			warnings: []string{`PodPreset p sets spec.containers[app].env[OPTS], which hides any value from envFrom: ` +
				`in the container's env, set it to "$(OPTS)" to keep that, or to "" if there is none`},
		},
	})
}
