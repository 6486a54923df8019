package controllers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/convert"
	"github.com/podsteward/podsteward/internal/kube/manifest"
)

// The command line's test has what convert prints for each kind. FOREIGN_MANIFESTS names a folder to try instead.
func TestConvertedObjectsAreAccepted(t *testing.T) {
	startOperator(t)
	script, err := txtar.ParseFile("../../internal/cli/testdata/convert.txtar")
	require.NoError(t, err)
	folder, options := t.TempDir(), convert.Options{OnlyConverted: true}
	for _, file := range script.Files {
		if slices.Contains([]string{"presets.yaml", "checks.yaml", "template.yaml"}, file.Name) {
			require.NoError(t, os.WriteFile(filepath.Join(folder, file.Name), bytes.ReplaceAll(file.Data, []byte("required: true"), []byte(`value: "1"`)), 0o600))
		}
	}
	var objects []manifest.Object
	_, err = manifest.Read([]string{cmp.Or(os.Getenv("FOREIGN_MANIFESTS"), folder)}, nil, func(object *manifest.Object) { objects = append(objects, *object) })
	require.NoError(t, err)
	result, err := convert.Convert(objects, options)
	require.NoError(t, err)
	require.NotEmpty(t, result.Objects)
	ns := cluster.NewNamespace(t)
	for _, object := range result.Objects {
		encoded, err := json.Marshal(object)
		require.NoError(t, err)
		assert.NoError(t, ns.TryApply(string(encoded), dryRun).Err, "%s/%s", object.GetKind(), object.GetName())
	}
	t.Log(len(result.Objects), "objects")
}
