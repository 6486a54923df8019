package poddiff

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func podOf(t *testing.T, text string) *corev1.Pod {
	pod := &corev1.Pod{}
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+text+"}"), pod))
	return pod
}

func app(fields string) string { return "spec: {containers: [{name: app, " + fields + "}]}" }

func lines(changes []Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s %s>%s", c.Path, c.Before, c.After))
	}
	return lines
}

func TestBetween(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"nothing but the name": {"metadata: {name: a}", "metadata: {name: b}", nil},
		"a label":              {"", "metadata: {labels: {example.com/team: a}}", []string{`metadata.labels[example.com/team] >"a"`}},
		"variables by name": {app("env: [{name: A, value: a}, {name: B, value: b}]"), app("env: [{name: C}, {name: A, value: z}]"), []string{
			`spec.containers[app].env[A].value "a">"z"`, `spec.containers[app].env[B].value "b">`, `spec.containers[app].env[C] >{}`,
		}},
		"an empty variable gets a value": {app("env: [{name: A}]"), app("env: [{name: A, value: a}]"), []string{`spec.containers[app].env[A].value >"a"`}},
		"one volume mounted twice": {
			app("volumeMounts: [{name: v, mountPath: /a}]"), app("volumeMounts: [{name: v, mountPath: /b}, {name: v, mountPath: /a}]"),
			[]string{`spec.containers[app].volumeMounts[/b].name >"v"`},
		},
		"a source in front": {
			app("envFrom: [{secretRef: {name: own}}]"), app("envFrom: [{configMapRef: {name: shared}}, {secretRef: {name: own}}]"),
			[]string{`spec.containers[app].envFrom[shared].configMapRef.name >"shared"`},
		},
		"two items with one key": {
			"spec: {tolerations: [{key: a, effect: NoSchedule}]}", "spec: {tolerations: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute}]}",
			[]string{`spec.tolerations[a#2].effect >"NoExecute"`},
		},
		"an object without fields": {"", "spec: {volumes: [{name: v, emptyDir: {}}]}", []string{`spec.volumes[v].emptyDir >{}`}},
		"false is not unset":       {"spec: {securityContext: {}}", "spec: {securityContext: {runAsNonRoot: false}}", []string{`spec.securityContext.runAsNonRoot >false`}},
		"another order": {
			"spec: {initContainers: [{name: a}, {name: b}]}", "spec: {initContainers: [{name: b}, {name: a}]}", []string{`spec.initContainers ["a","b"]>["b","a"]`},
		},
		"a password": {
			app("env: [{name: DB_PASSWORD, value: hunter2-old}]"), app("env: [{name: DB_PASSWORD, value: hunter2-new}]"),
			[]string{`spec.containers[app].env[DB_PASSWORD].value "***">"***"`},
		},
		"a password in a URL": {app(""), app(`env: [{name: DB, value: "postgres://app:hunter2@db.example.com/a?b=1&c=2"}]`), []string{
			`spec.containers[app].env[DB].value >"postgres://app:***@db.example.com/a?b=1&c=2"`,
		}},
		"a password among arguments": {app(""), app("args: [--password, hunter2, --verbose]"), []string{`spec.containers[app].args >["--password","***","--verbose"]`}},
		"a token in an annotation":   {"", "metadata: {annotations: {example.com/api-token: abc123def456}}", []string{`metadata.annotations[example.com/api-token] >"***"`}},
		"the name of a Secret":       {"", "spec: {volumes: [{name: v, secret: {secretName: db-1}}]}", []string{`spec.volumes[v].secret.secretName >"db-1"`}},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, c.want, lines(Between(podOf(t, c.before), podOf(t, c.after)))) })
	}
}

func TestWhatAllContainersShareIsWrittenOnce(t *testing.T) {
	before := podOf(t, "spec: {containers: [{name: a}, {name: ab}]}")
	after := podOf(t, "spec: {containers: [{name: a, tty: true, stdin: true}, {name: ab, tty: true}, {name: added, tty: true}]}")
	require.Equal(t, []string{"spec.containers[*].tty >true", "spec.containers[a].stdin >true", "spec.containers[added].tty >true"},
		lines(Generalize(Between(before, after), &before.Spec)))
}

func TestUndo(t *testing.T) {
	for name, c := range map[string]struct{ pod, after, keep, want string }{
		"an item, whatever its defaults": {
			pod:   "spec: {containers: [{name: app}, {name: side, image: s, imagePullPolicy: Always}]}",
			after: "spec: {containers: [{name: app}, {name: side, image: s}]}", want: app(""),
		},
		"an item beside the pod's own": {pod: app("env: [{name: OWN}, {name: A}]"), after: app("env: [{name: A}]"), want: app("env: [{name: OWN}]")},
		"not an item that was kept": {
			pod: app("env: [{name: A, value: own}]"), after: app("env: [{name: A}]"), keep: "spec.containers[app].env[A]", want: app("env: [{name: A, value: own}]"),
		},
		"a value only if it is the same": {
			pod: app("resources: {requests: {cpu: 1, memory: 1Gi}}"), after: app("resources: {requests: {cpu: 1, memory: 2Gi}}"), want: app("resources: {requests: {memory: 1Gi}}"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			undone := Undo(podOf(t, c.pod), podOf(t, app("")), podOf(t, c.after), func(path string) bool { return path == c.keep })
			require.Empty(t, Between(podOf(t, c.want), undone))
		})
	}
}
