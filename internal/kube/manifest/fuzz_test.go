package manifest

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/test/corpus"
)

func contentsOf(objects []Object) (contents []string) {
	for _, object := range objects {
		contents = append(contents, object.APIVersion+" "+object.Describe()+" "+string(object.JSON))
	}
	return contents
}

func FuzzParse(f *testing.F) {
	corpus.Add(f, 600, twoPods, podJSON+"["+podJSON+"]", "{apiVersion: a/b/v1, kind: Pod}",
		"apiVersion: v1\nitems:\n- metadata: &m {name: a}\n  spec: *m\nkind: PodList\n",
		"%YAML 1.1\n--- # one\nkind: Pod\napiVersion: v1\nspec:\n  <<: {hostname: 1}\n  containers:\n    args:\n    - |\n      ---\n...\n",
		"{\n  \"kind\": \"PodList\", \"apiVersion\": \"v1\",\n  \"items\": [\n    {\"metadata\": {\"name\": \"a\\\"\"}}\n  ]\n}\n")
	f.Fuzz(func(t *testing.T, content string) {
		objects, err := Parse("f", []byte(content))
		if err != nil {
			require.Regexp(t, `^f:[1-9]\d*: `, err.Error())
		}
		for _, object := range objects {
			require.NotEmpty(t, object.Kind)
			require.NotEmpty(t, object.GroupVersionKind().Version)
			require.True(t, json.Valid(object.JSON))
			if _, _, err := object.DecodeLoosely(&corev1.Pod{}); err != nil {
				require.ErrorContains(t, err, object.Position.String()+": "+object.Describe())
			}
		}
		if !utf8.ValidString(content) || strings.ContainsAny(content, "\r\ufeff") {
			return
		}
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		for _, saved := range []string{strings.ReplaceAll(content, "\n", "\r\n"), "\ufeff" + content, wide} {
			same, sameErr := Parse("f", []byte(saved))
			require.Equal(t, objects, same, "saved as %q", saved)
			require.Equal(t, err == nil, sameErr == nil, "saved as %q: %v, and before: %v", saved, sameErr, err)
		}
	})
}

func FuzzALongListIsReadAsAShortOne(f *testing.F) {
	corpus.Add(f, 20, "- metadata: {name: b}\n# c\n- metadata:\n    name: |\n      c\nkind: PodList\n",
		"- metadata: &m {name: b}\n- metadata: *m\nkind: PodList\n---\n"+podJSON, "- {kind: Pod,\napiVersion: v1}\nkind: List\n")
	const start = "apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: first}}\n"
	padding := strings.Repeat("#"+strings.Repeat(" ", 1023)+"\n", longDocument>>10)
	f.Fuzz(func(t *testing.T, rest string) {
		short, err := Parse("f", []byte(start+rest))
		// Only a List may be long.
		if err == nil && len(short) > 0 && short[0].Name == "first" {
			long, err := Parse("f", []byte(start+padding+rest))
			require.NoError(t, err)
			require.Equal(t, contentsOf(short), contentsOf(long))
		}
	})
}
