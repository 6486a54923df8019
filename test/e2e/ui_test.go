package e2e

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestStatusAndThePageShowEveryJob(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x id=injected>`
	r := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	r.DeployPlain("1")
	r.Preset("late", "selector: {matchLabels: {app: web}}, env: [{name: A, value: a}]")
	r.Apply(kube.PodManifest("name: crash", `echo "`+markup+`"; exit 1`))
	r.Apply(kube.Manifest("SyntheticCheck", "c", "once: true, "+kube.Scripted(`echo "`+markup+`"; exit 1`)))
	r.Deploy("fail-pre")
	r.AwaitHookRun(1, v1.HookFailed)
	r.AwaitRun("c", 1)
	r.Kubectl("wait", "pod/crash", "--for=jsonpath={.status.containerStatuses[0].restartCount}=2", "--timeout=2m")

	shown, err := r.Try(kube.Podsteward, "status", "--namespace", r.Name, "--stuck-for=0")
	require.ErrorContains(t, err, "exit status 1")
	require.Regexp(t, `(?s)^Root: Pod/crash .*\nRoot: Deployment/web .*\n4 problems.*why pod/crash.*checks run c.*hooks status deploy/web.*Degraded PodPreset/late: PodsBehind \(2 pods\)`, shown)

	// test/page has the browser. Here the page reads a real cluster.
	server := exec.CommandContext(t.Context(), kube.Podsteward, "ui", "--namespace", r.Name, "--stuck-for=0", "--port=0") //nolint:gosec // The name is the test's.
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	get := func(c require.TestingT, path string) string {
		_, page := kube.HTTPGet(t.Context(), c, strings.Fields(line)[1]+path)
		return page
	}
	kube.Eventually(t, func(c *assert.CollectT) {
		page := get(c, "/")
		for _, want := range []string{"4 problems", "ApplicationCrash on Pod/crash", "<pre>&lt;img src=x", "its log ends: &lt;img", "pre hook pre", "2 missed"} {
			require.Contains(c, page, want)
		}
		require.NotContains(c, page, "<img")
	})
	require.Regexp(t, `(?s)Deployment · 2/2 ready.*HookRun · Failed`, get(t, "/owners?object=deploy/web"))
	require.Contains(t, get(t, "/owners?object=Deployment.apps/web"), "object=HookRun.podsteward.io")
	node := cluster.Run(t, "kubectl", "get", "nodes", "--output=jsonpath={.items[0].metadata.name}")
	require.Contains(t, get(t, "/owners?namespace=&object=node/"+node), "object=Lease.coordination.k8s.io")
}
