package v1

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/validation"
	"sigs.k8s.io/yaml"
)

// Without --server-side, kubectl apply keeps the whole object in one of its annotations.
func TestCRDsFitInAnAnnotation(t *testing.T) {
	const leftForOthers = 4 << 10
	files, err := filepath.Glob("../../charts/podsteward/files/crds/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		written, err := os.ReadFile(filepath.Clean(file))
		require.NoError(t, err)
		applied, err := yaml.YAMLToJSON(written)
		require.NoError(t, err)
		require.Less(t, len(applied), validation.TotalAnnotationSizeLimitB-leftForOthers, "lower maxDescLen in the Makefile for %s", file)
	}
}
