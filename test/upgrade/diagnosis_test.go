package upgrade

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func stuckPodManifest(name string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `}, spec: {nodeSelector: {disk: gold}, containers: [{name: app, image: "busybox:1"}]}}`
}

func stuckPod(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	ns.Apply(stuckPodManifest("first"))
	before := ns.AwaitWatch("w", v1.ConditionDegraded, "NodeAffinityMismatch").Status.Pods[0]

	upgrade(ns)

	ns.Apply(stuckPodManifest("second"))
	ns.Kubectl("wait", "podwatch/w", "--for=jsonpath={.status.stuckPods}=2", "--timeout=2m")
	after := ns.PodWatch(t, "w").Status.Pods[0]
	require.Equal(t, before.Name, after.Name)
	require.Equal(t, before.Since, after.Since)
	ns.Kubectl("delete", "pods", "--all")
	ns.AwaitWatch("w", v1.ConditionDegraded, v1.ReasonAsExpected)
}
