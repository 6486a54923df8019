package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/query/presetdiff"
	"github.com/podsteward/podsteward/test/kube"
)

func TestPresetsDiffForetellsWhatApplyDoes(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	const always = "selector: {}, repair: {outdated: Always}, "
	ns.Preset("p", always+"env: [{name: A, value: old}]")
	ns.Apply(kube.WorkloadManifest("Deployment", "web", "replicas: 1", "", "sleep 600"))
	ns.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.ephemeral-storage: 1Gi}}}`)
	ns.AwaitPods("web", 1, kube.RunsWith("old"))
	file := filepath.Join(t.TempDir(), "preset.yaml")
	diff := func(t require.TestingT, content string) presetdiff.Workload {
		require.NoError(t, os.WriteFile(file, []byte("---\n"+kube.PresetManifest("p", always+content)), 0o600))
		stdout, err := cluster.Try(kube.Podsteward, "presets", "diff", "--namespace", ns.Name, "--filename", file, "--output=json")
		require.ErrorContains(t, err, "exit status 1")
		var report presetdiff.Report
		require.NoError(t, json.Unmarshal([]byte(stdout), &report))
		require.Equal(t, 1, report.Summary.Affected)
		return report.Groups[0].Workloads[0]
	}

	// The quota and the Deployment each get their status a moment later.
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Contains(c, diff(c, "resources: {requests: {ephemeral-storage: 2Gi}}").Admission.Reason, "exceeded quota")
		web := diff(c, "env: [{name: A, value: new}]")
		require.Equal(c, presetdiff.Accepted, web.Admission.Result)
		require.True(c, web.Restart.RollOut)
	})
	ns.Kubectl("apply", "--filename", file)
	ns.AwaitPods("web", 1, kube.RunsWith("new"))
	require.Contains(t, cluster.Run(t, kube.Podsteward, "presets", "diff", "--namespace", ns.Name, "--filename", file), "is unchanged")

	ns.Kubectl("delete", "--filename", file)
	require.Regexp(t, `Deployment/web +p +was deleted`, cluster.Run(t, kube.Podsteward, "presets", "--namespace", ns.Name))
}

func TestADeveloperSeesTheNamesOfClusterPresets(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Kubectl("create", "rolebinding", "edit", "--clusterrole=edit", "--user=developer")
	id := "cluster/for-" + ns.Name
	ns.Preset(id, "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "+ns.Name+"}}, selector: {}, env: [{name: PLATFORM_ONLY}]")
	require.ErrorContains(t, cluster.As(t, "developer").List(t.Context(), &v1.ClusterPodPresetList{}), "forbidden")

	kube.Eventually(t, func(c *assert.CollectT) {
		require.Regexp(c, id+` +true +0\n`, cluster.Run(c, kube.Podsteward, "presets", "--namespace", ns.Name, "--as=developer"))
	})
	require.NotContains(t, cluster.Run(t, kube.Podsteward, "presets", "--namespace", ns.Name, "--as=developer", "--output=json"), "PLATFORM_ONLY")
	require.Empty(t, ns.Kubectl("get", "podpresets", "--output=name"))
}
