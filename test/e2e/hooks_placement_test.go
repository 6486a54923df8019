package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// It is not parallel, since other tests count the nodes.
func TestAStepGoesToTheNodeThatHasItsVolume(t *testing.T) {
	r := cluster.NewRollout(t, kube.NoSurge, `version: "1", pre: [{name: pre, command: [test, -e, /data]}, {name: bare, volumes: [], command: ["true"]}]`)
	cluster.In(t, "").Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: ` + r.Name + `},
		spec: {storageClassName: ` + r.Name + `, capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /tmp}}}`)
	r.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
		spec: {storageClassName: ` + r.Name + `, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`)
	withVolume := strings.NewReplacer("containers: [{", `volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], tolerations: [{operator: Exists}],
		affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: roomy, operator: Exists}]}}]}},
		containers: [{volumeMounts: [{name: data, mountPath: /data}], `)
	r.Apply(withVolume.Replace(r.Deployment("1", "")))
	r.AwaitServing("1", 2)

	// The scheduler prefers this node, which has no kubelet.
	cluster.In(t, "").Apply(`{apiVersion: v1, kind: Node, metadata: {name: roomy, labels: {roomy: ""}}, spec: {taints: [{key: roomy, effect: NoSchedule}]},
		status: {capacity: {cpu: "64", memory: 1Ti, pods: "100"}}}`)
	r.Apply(withVolume.Replace(r.Deployment("2", v1.HooksAnnotation+": h@1")))
	kube.Eventually(t, func(c *assert.CollectT) {
		bare := r.PodsSeen("2", "bare")
		require.Len(c, bare, 1)
		require.Equal(c, "roomy", bare[0].Spec.NodeName, "a step without the volume goes where the scheduler likes")
	})
	require.Equal(t, r.Pods(t, "web")[0].Spec.NodeName, r.PodsSeen("2", "pre-pre")[0].Spec.NodeName)
	r.Kubectl("delete", "deploy/web")
}

func TestAStepKeepsTheLabelOfItsCloudIdentity(t *testing.T) {
	t.Parallel()
	const label = "azure.workload.identity/use"
	r := cluster.NewRollout(t, kube.Rolling, `pre: [`+kube.Step("pre", "")+`]`)
	r.Apply(strings.Replace(r.Deployment("1", v1.HooksAnnotation+": h"), "metadata: {labels: {", `metadata: {labels: {`+label+`: "true", `, 1))
	r.AwaitHookRun(1, v1.HookSucceeded)
	// That is how Azure's webhook selects pods.
	require.Contains(t, r.Kubectl("get", "pods", "--selector="+label+"=true,!app", "--output=name"), r.PodsSeen("1", "pre")[0].Name)
}
