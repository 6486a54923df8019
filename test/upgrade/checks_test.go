package upgrade

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func checkWithHistory(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	run := func(request, spec string) {
		ns.Apply(`{apiVersion: podsteward.io/v1, kind: SyntheticCheck, metadata: {name: c, annotations: {` + v1.RunRequestAnnotation + `: ` + request + `}},
			spec: {interval: 1h, timeout: 1h, keepPods: 5, ` + spec + `}}`)
	}
	run("first", kube.Scripted("true"))
	passed := ns.AwaitRun("c", 1)
	run("second", kube.Scripted("echo no database; exit 3"))
	failed := ns.AwaitRun("c", 2)
	require.Equal(t, []v1.RunResult{v1.RunPassed, v1.RunFailed}, []v1.RunResult{passed.Result, failed.Result})
	// The release hands out the address and the credential, and the new version takes the report.
	run("third", "requireReport: true, "+kube.Scripted(kube.WaitScript+
		`; until timeout 3 wget -qO- --header "kh-run-uuid: $KH_RUN_UUID" --post-data '{"OK":true}' $KH_REPORTING_URL; do sleep 1; done`))
	pod := ns.AwaitChecker("c", 3)
	ns.Kubectl("wait", "pod/"+pod.Name, "--for=condition=Ready", "--timeout=2m")

	upgrade(ns)

	ns.EndWait(pod.Name)
	reported := ns.AwaitRun("c", 3)
	require.Equal(t, v1.RunPassed, reported.Result, reported.Errors)
	require.Equal(t, pod.Name, reported.Pod)
	run("third", kube.Scripted("true"))
	ns.Run(t, kube.Podsteward, "checks", "run", "c", "--namespace", ns.Name)
	status := ns.Check(t, "c").Status
	require.Subset(t, status.Runs, []v1.CheckRun{passed, failed, reported})
	require.Equal(t, []int64{4, 3, 1}, []int64{status.RunCount, status.Successes.Total, status.Failures.Total})
}

// scheduledProbe is never at rest, so it has no snapshot to compare.
func scheduledProbe(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("SyntheticCheck", "c", `interval: 15s, keepPods: 2, probe: {tcp: {address: "kubernetes.default.svc:443"}}`))
	ns.AwaitRun("c", 1)

	upgrade()

	image := awaitLeader(t).Spec.Containers[0].Image
	kube.Eventually(t, func(c *assert.CollectT) {
		status := ns.Check(c, "c").Status
		last := slices.MaxFunc(status.Runs, func(a, b v1.CheckRun) int { return cmp.Compare(a.Number, b.Number) })
		var pod corev1.Pod
		require.NoError(c, ns.Get(t.Context(), client.ObjectKey{Namespace: ns.Name, Name: last.Pod}, &pod))
		require.Equal(c, image, pod.Spec.Containers[0].Image)
		require.Equal(c, v1.RunPassed, last.Result)
		require.Equal(c, last.Number, status.Successes.Total+status.Failures.Total, "every run has a verdict")
	})
}
