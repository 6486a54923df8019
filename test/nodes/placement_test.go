package nodes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// claim makes the claim data, with more of its volume's spec. Each node has a /var/lib of its own.
func claim(t *testing.T, ns *kube.Namespace, volume string) {
	cluster.In(t, "").Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: ` + ns.Name + `}, spec: {storageClassName: ` + ns.Name + `,
		capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /var/lib/` + ns.Name + `, type: DirectoryOrCreate}, ` + volume + `}}`)
	ns.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
		spec: {storageClassName: ` + ns.Name + `, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`)
}

var withClaim = strings.NewReplacer("containers: [{", `volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{volumeMounts: [{name: data, mountPath: /data}], `)

func TestAStepFindsTheDataOnTheNodeOfItsVolume(t *testing.T) {
	r := cluster.NewRollout(t, kube.NoSurge, `version: "1", pre: [{name: pre, command: [test, -e, /data/rows]}]`)
	claim(t, r.Namespace, "")
	only(t, "node-3", func() {
		r.Apply(withClaim.Replace(r.Deployment("1", "")))
		r.AwaitServing("1", 2)
	})
	r.Kubectl("exec", "deploy/web", "--", "touch", "/data/rows")
	r.Apply(withClaim.Replace(r.Deployment("2", v1.HooksAnnotation+": h@1")))
	r.AwaitHookRun(1, v1.HookSucceeded)
	require.Equal(t, "node-3", r.PodsSeen("2", "pre")[0].Spec.NodeName)
}

func TestIfRestartedForetellsADrain(t *testing.T) {
	ns := cluster.NewNamespace(t)
	claim(t, ns, `nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}]}}`)
	only(t, "node-2", func() {
		ns.Apply(withClaim.Replace(sleeper("local", "replicas: 1", "")))
		ns.Apply(sleeper("free", "replicas: 2", ""))
		ns.AwaitPods("local", 1, kube.IsReady)
		ns.AwaitPods("free", 2, kube.IsReady)
	})
	ns.Apply(sleeper("apart", "replicas: 3", `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
		[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: apart}}}]}},`))
	ns.AwaitPods("apart", 3, kube.IsReady)
	affected := func(args ...string) (workloads []string) {
		for _, r := range rootsOf(t, ns, args...) {
			t.Log(args, r.Cause, r.Object, r.Message)
			for _, a := range r.Affects {
				workloads = append(workloads, a.Object)
			}
		}
		return workloads
	}
	require.Empty(t, affected("--if-restarted"))
	require.ElementsMatch(t, []string{"Deployment/apart"}, affected("--if-restarted", "--node=node-3"))
	foretold := affected("--if-restarted", "--node=node-2")
	require.ElementsMatch(t, []string{"Deployment/apart", "Deployment/local"}, foretold)

	drain(t, "node-2", "--pod-selector=app in (local, free, apart)")
	ns.AwaitPods("free", 2, kube.IsReady)
	require.ElementsMatch(t, foretold, affected("--stuck-for=0"))
}

func TestAPresetSpreadsEachWorkloadOverTheNodes(t *testing.T) {
	ns := cluster.NewNamespace(t)
	// Left alone, all would go to node-2.
	const prefers = `affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution:
		[{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}]}},`
	ns.Preset("spread", `selector: {}, topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]`)
	for _, app := range []string{"a", "b"} {
		ns.Apply(sleeper(app, "replicas: 3", prefers))
	}
	for _, app := range []string{"a", "b"} {
		ns.AwaitPods(app, 3, kube.IsReady)
		require.Equal(t, nodes, nodesOf(ns.Pods(t, app)))
	}
}
