package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func retention(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t, "scenario=retention")
	ns.Apply(kube.Manifest("PodRetention", "r", "namespaceSelector: {matchLabels: {scenario: retention}}, keepSucceeded: 1"))
	addPod := func(name string) {
		ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, labels: {app: once}},
			spec: {restartPolicy: Never, containers: [{name: app, image: "busybox:1", command: ["true"]}]}}`)
	}
	awaitRemoved := func(count int64) {
		kube.Eventually(t, func(c *assert.CollectT) {
			var r v1.PodRetention
			require.NoError(c, cluster.Get(t.Context(), client.ObjectKey{Name: "r"}, &r))
			require.Equal(c, count, r.Status.Removed)
			require.EqualValues(c, 1, r.Status.Kept)
			require.Len(c, ns.Pods(c, "once"), 1)
		})
	}
	addPod("first")
	addPod("second")
	awaitRemoved(1)

	upgrade(ns)

	addPod("third")
	awaitRemoved(2)
	require.Equal(t, "third", ns.Pods(t, "once")[0].Name)
}

func ownerGuard(t *testing.T, upgrade func(...*kube.Namespace)) {
	ns := cluster.NewNamespace(t)
	owner := ns.Apply(kube.WorkloadManifest("Deployment", "web", "replicas: 0", "", idle)).Object
	requireWarning := func(name string) {
		reply := ns.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `,
			ownerReferences: [{apiVersion: apps/v1beta1, kind: Deployment, name: web, uid: ` + string(owner.GetUID()) + `}]}}`)
		require.Len(t, reply.Warnings, 1)
		ns.AwaitEvent("ConfigMap/"+name, v1.ReasonBadOwnerReference, "apps/v1beta1")
	}
	requireWarning("before")

	upgrade(ns)

	requireWarning("after")
}
