package preset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzStamp(f *testing.F) {
	corpus.Add(f, 200, "cluster/proxy@5d41402abc,orders-db@7b52009b64", " a@1 , a@2,@,b@@")
	f.Fuzz(func(t *testing.T, annotation string) {
		stamp := ParseStamp(annotation)
		require.Equal(t, stamp, ParseStamp(stamp.String()))
		require.LessOrEqual(t, len(stamp.String()), len(annotation))
	})
}

func FuzzAPodWithAnyAnnotationsIsInjectedOnce(f *testing.F) {
	presets := presetsOf(f, "a", `env: [{name: A, value: a}]`, "cluster/b", `env: [{name: A, value: b}], onConflict: Keep`)
	corpus.Add(f, 150, "a@"+presets[0].Hash+",cluster/b@0", "a, cluster/b", "team=shop,tier=front",
		`[{"preset":"cluster/b","with":"a","field":"spec.containers[app].env[A]","resolution":"Kept"},{"preset":"a","resolution":"Skipped"}]`)
	f.Fuzz(func(t *testing.T, annotation string) {
		// The API server stores only UTF-8.
		annotation = strings.ToValidUTF8(annotation, "")
		conflicts := ReadConflicts(map[string]string{v1.ConflictsAnnotation: annotation})
		require.Equal(t, conflicts, ReadConflicts(map[string]string{v1.ConflictsAnnotation: conflicts.encode()}))
		for _, key := range []string{v1.PresetsAnnotation, v1.ConflictsAnnotation, v1.RequiresAnnotation, v1.PresetLabelsAnnotation, v1.NamespaceLabelsAnnotation} {
			pod := podOf(t, "")
			pod.Annotations = map[string]string{key: annotation}
			admit(t, pod, presets)
		}
	})
}
