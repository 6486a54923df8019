package kube

import (
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Scripted is the template of a check that runs a shell script.
func Scripted(script string) string {
	return `template: {spec: {terminationGracePeriodSeconds: 0, containers: [{name: check, image: "busybox:1", command: [sh, -c, ` + strconv.Quote(script) + `]}]}}`
}

// Check reads one.
func (n *Namespace) Check(t require.TestingT, name string) *v1.SyntheticCheck {
	c := &v1.SyntheticCheck{}
	require.NoError(t, n.Get(n.t.Context(), client.ObjectKey{Namespace: n.Name, Name: name}, c))
	return c
}

// ProbeAccount makes the ServiceAccount probe, for the probes that create workloads.
func (n *Namespace) ProbeAccount() {
	n.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: probe}}`)
	n.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: probe},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podsteward-probe}, subjects: [{kind: ServiceAccount, name: probe}]}`)
}

// AwaitRun waits until a run of a check has ended.
func (n *Namespace) AwaitRun(name string, number int64) (run v1.CheckRun) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) {
		for _, run = range n.Check(t, name).Status.Runs {
			if run.Number == number {
				return
			}
		}
		t.Errorf("run %d of %s has not ended", number, name)
	})
	return run
}

// AwaitChecker waits until a run of a check has its pod.
func (n *Namespace) AwaitChecker(name string, number int64) *corev1.Pod {
	n.t.Helper()
	pod := &corev1.Pod{}
	Eventually(n.t, func(t *assert.CollectT) {
		active := n.Check(t, name).Status.Active
		require.True(t, active != nil && active.Number == number && active.PodUID != "")
		require.NoError(t, n.Get(n.t.Context(), client.ObjectKey{Namespace: n.Name, Name: active.Pod}, pod))
	})
	return pod
}

// AwaitRunning waits until a run's pod is ready.
func (n *Namespace) AwaitRunning(name string, number int64) (pod *corev1.Pod) {
	n.t.Helper()
	pod = n.AwaitChecker(name, number)
	n.Kubectl("wait", "--for=condition=Ready", "pod/"+pod.Name, "--timeout=2m")
	return pod
}

// AwaitNone waits until the namespace has no objects of some types, as kubectl names them.
func (n *Namespace) AwaitNone(types string, more ...string) {
	n.t.Helper()
	Eventually(n.t, func(t *assert.CollectT) {
		require.Empty(t, n.Run(t, "kubectl", append([]string{"get", types, "--namespace", n.Name, "--output=name"}, more...)...))
	})
}
