package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestAConvertedDeploymentConfigAndCheckRun(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, "", "")
	// A stand-in for Kuberhealthy's own definition.
	r.Apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: khchecks.comcast.github.io}, spec: {
		group: comcast.github.io, scope: Namespaced, names: {plural: khchecks, kind: KuberhealthyCheck},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	r.AwaitServed("khchecks.comcast.github.io")
	r.Kubectl("apply", "--filename=testdata/foreign/khcheck.yaml")

	for _, from := range [][]string{{"--filename=testdata/foreign/deploymentconfig.yaml"}, {"--from-cluster", "--namespace", r.Name}} {
		file := filepath.Join(t.TempDir(), "converted.yaml")
		require.NoError(t, os.WriteFile(file, []byte(r.Run(t, kube.Podsteward, append([]string{"convert", "--strict"}, from...)...)), 0o600))
		r.Kubectl("apply", "--filename", file)
	}
	r.AwaitHookRun(1, v1.HookSucceeded)
	r.RequireOrder("1 pre ended", "1 mid created")
	r.RequireOrder("1 mid ended", "1 app created")
	require.Equal(t, []string{"reported"}, r.AwaitRun("old", 1).Errors)
}
