package deployment

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzRevisions(f *testing.F) {
	corpus.Add(f, 100, "1", "-1", "h@2", NeverReleased)
	f.Fuzz(func(t *testing.T, value string) {
		d := web()
		d.Annotations[v1.HooksAnnotation] = value
		require.Contains(t, []string{hook.NameOf(d), hook.NameOf(d) + "@" + hook.VersionOf(d)}, value)

		before, after := replicaSet("new", value, NeverReleased, 0), replicaSet("new", value, NeverReleased, 1)
		after.Annotations[DesiredAnnotation] = value
		require.True(t, Holds(web(), &before, &after) || value == NeverReleased, "an annotation lifts no hold")
		previous, _ := with(serving, before).Previous(nil)
		require.Equal(t, serving.Name, previous)
	})
}
