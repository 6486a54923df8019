package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
)

const (
	podYAML = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  annotations:\n    note: |\n      café\n      ---\n"
	podJSON = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "annotations": {"note": "café\n---\n"}}}`
	twoPods = podYAML + "---\n" + podYAML
)

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(twoPods, "\n", "\r\n"))
	require.NoError(t, err)
	return encoded
}

func TestFilesGiveTheSameObjectsHoweverTheyWereSaved(t *testing.T) {
	for name, content := range map[string]string{
		"clean":              twoPods,
		"CRLF":               strings.ReplaceAll(twoPods, "\n", "\r\n"),
		"byte-order marks":   "\ufeff" + podYAML + "\ufeff---\n" + podYAML,
		"UTF-16":             utf16(t, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, big-endian": utf16(t, unicode.BigEndian, unicode.UseBOM),
		"CR":                 strings.ReplaceAll(twoPods, "\n", "\r"),
		"JSON that is YAML":  `[{"apiVersion": v1, kind: Pod, url: http://a/*b}, # first` + "\n" + podJSON + ",]",
		"empty documents":    "%YAML 1.1\n---\n# only a comment\n---\n" + podYAML + "...\n--- # next\n" + podYAML + "---\n\n---\nnull",
		"after many spaces":  strings.Repeat(" ", 2*linePiece) + podJSON + podJSON,
		"JSON in a row":      podJSON + "\n" + podJSON,
		"JSON documents":     "--- " + podJSON + "\n---\n" + podJSON,
		"JSON array":         "[" + podJSON + "," + podJSON + "]",
		"List":               `{"apiVersion": "v1", "kind": "List", "items": [` + podJSON + "," + podJSON + "]}",
		"typed list, anchors": "apiVersion: v1\nkind: PodList\nitems:\n- metadata: &m {name: b, annotations: {note: \"café\\n---\\n\"}}\n" +
			"  <<: {}\n- metadata: {<<: *m, name: a}\n",
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := Parse("f", []byte(content))
			require.NoError(t, err)
			require.Len(t, objects, 2)
			var pod corev1.Pod
			require.NoError(t, objects[1].Decode(&pod))
			require.Equal(t, "v1 Pod a café\n---\n", pod.APIVersion+" "+pod.Kind+" "+pod.Name+" "+pod.Annotations["note"])
		})
	}
}

func TestErrorsNameTheFileTheLineAndTheCause(t *testing.T) {
	const before = podYAML + "---\n" // Nine lines.
	for content, want := range map[string]string{
		before + "kind: Pod\nspec: a: b\n":                                           "f:11: invalid YAML: mapping values are not allowed",
		before + "kind: Pod\nspec:\n\tx: 1\n":                                        "f:12: invalid YAML: found character that cannot start any token (line 12 has a tab",
		before + "kind:\u00a0Pod\nspec: {}\n":                                        "(line 10 has a non-breaking space)",
		before + "kind: Pod\nkind: Job\n":                                            `f:11: invalid YAML: key "kind" already set`,
		before + "kind: Pod\nmetadata:\n  name: {{ .X }}":                            "f:12: this looks like an unrendered template",
		before + "{{- if .Values.on }}\nkind: Pod\n":                                 "f:10: this looks like an unrendered template",
		before + "# values\nreplicas: 2\n":                                           "f:11: this is not a Kubernetes object: it has no kind",
		before + "kind: Pod\n":                                                       "f:10: the Pod has no apiVersion",
		before + "hello\n":                                                           "f:10: this is not a Kubernetes object",
		before + "kind: Pod\n# caf\xe9\n":                                            "f:11: this is neither UTF-8 nor UTF-16",
		before + "metadata: {labels: {version: 1}}\n":                                "f:10: metadata.labels must be a string, not a number: put it in quotes",
		"\ufeff" + before + "\xe9":                                                   "f:10: this is neither UTF-8 nor UTF-16",
		utf16(t, unicode.BigEndian, unicode.IgnoreBOM):                               "f:1: this is neither UTF-8 nor UTF-16 with a byte-order mark",
		utf16(t, unicode.LittleEndian, unicode.IgnoreBOM):                            "f:1: this is neither UTF-8 nor UTF-16 with a byte-order mark",
		before + "a: &a {b: 1}\nc:\n  <<: *a\n  b: 2\n  b: 3\n":                      `f:14: invalid YAML: key "b" already set`,
		before + "kind: Pod\nnote: '<<:'\nkind: Job\n":                               `f:12: invalid YAML: key "kind" already set`,
		before + "metadata: {creationTimestamp: '2030-01-01 11:00'}":                 `f:10: "2030-01-01 11:00" is not a time as Kubernetes writes it`,
		"Name:         a\nNamespace:    shop\nEvents:\n  Type  Age\n  Error: a: b\n": "f:1: this is the text of kubectl describe, which leaves out most fields; save the objects with podsteward dump -n shop, or with kubectl get all,events -n shop -o yaml",
		"Name:   node-a\nRoles:  <none>\n":                                           "f:1: this is the text of kubectl describe",
		"NAME   READY   STATUS\nweb    0/1     Pending\n":                            "f:1: this is a table from kubectl get",
		"// A pod\n" + podJSON:                                                       "f:1: invalid JSON: it allows no comments",
		"{ /* A\npod */\n" + podJSON[1:]:                                             "f:1: invalid JSON: it allows no comments",
		"{\n\"kind\": \"Pod\",\n\"a\": 1 // one\n}":                                  "f:3: invalid JSON: it allows no comments",
		"{\"url\": \"http://a //b\" ]":                                               "f:1: invalid JSON: invalid character ']'",
		podJSON + "\n}":                                                              "f:2: invalid JSON: invalid character '}'",
		"{\n\"kind\": \"Pod\",\n\"spec\": {]\n}":                                     "f:3: invalid JSON",
		podJSON + "\n{\"kind\":\n":                                                   "f:2: invalid JSON: unexpected EOF",
		"apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Pod}\n":                    "f:1: it has the items of a List, but not its kind; was it cut short?",
		"apiVersion: v1\nkind: List\nitems: [{name: a}]\n":                           "f:1: this is not a Kubernetes object: it has no kind (item 1 of the list)",
	} {
		_, err := Parse("f", []byte(content))
		require.ErrorContains(t, err, want)
	}
}

func TestAliasBombIsRefused(t *testing.T) {
	content := []byte("a0: &a0 [x]\n")
	for i := range 10 {
		content = fmt.Appendf(content, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	_, err := Parse("f", content)
	require.ErrorContains(t, err, "its aliases would add")
}

func TestABadQuantityIsNamedWithItsField(t *testing.T) {
	for spec, want := range map[string]string{
		`containers: [{name: a}, {resources: {limits: {cpu: 1, memory: 1GB}}}]`: `spec.containers[1].resources.limits.memory must be a quantity such as 250m or 1Gi (found: "1GB")`,
		`volumes: [{emptyDir: {sizeLimit: true}}]`:                              `spec.volumes[0].emptyDir.sizeLimit must be a quantity`,
	} {
		objects, err := Parse("f", []byte(`{apiVersion: v1, kind: Pod, spec: {`+spec+`}}`))
		require.NoError(t, err)
		require.ErrorContains(t, objects[0].Decode(&corev1.Pod{}), want)
		require.ErrorContains(t, objects[0].DecodeStrict(&corev1.Pod{}), want)
		_, _, err = objects[0].DecodeLoosely(&corev1.Pod{})
		require.ErrorContains(t, err, want)
	}
}
