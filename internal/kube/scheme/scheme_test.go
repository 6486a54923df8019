package scheme

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func TestEveryKindOfTheChartIsKnown(t *testing.T) {
	files, err := filepath.Glob("../../../charts/podsteward/files/crds/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	known := New()
	for _, file := range files {
		content, err := os.ReadFile(filepath.Clean(file))
		require.NoError(t, err)
		kind := string(regexp.MustCompile(`(?m)^    kind: (\w+)$`).FindSubmatch(content)[1])
		require.True(t, known.Recognizes(v1.GroupVersion.WithKind(kind)), kind)
		require.True(t, known.Recognizes(v1.GroupVersion.WithKind(kind+"List")), kind)
	}
}
