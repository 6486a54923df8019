package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestOwnersFromTheWarningToTheRepair(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Recreate, kube.AllStages)
	r.Deploy("1")
	r.AwaitHookRun(1, v1.HookSucceeded)
	owners := func(args ...string) (string, error) {
		return r.Try(kube.Podsteward, append([]string{"owners", "--namespace", r.Name}, args...)...)
	}
	_, err := owners("audit")
	require.NoError(t, err, "podsteward's own references have faults")

	uid := r.Kubectl("get", "deploy/web", "--output=jsonpath={.metadata.uid}")
	written := r.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: cache, ownerReferences: [{apiVersion: apps/v1beta1, kind: Deployment, name: web, uid: ` + uid + `}]}}`)
	require.Len(t, written.Warnings, 1)
	shown, _ := owners("tree", "deploy/web", "--if-deleted")
	require.Regexp(t, `Deployment/web in \S+ +2/2 ready(.|\n)*HookRun/(.|\n)*Survives: +ConfigMap/cache`, shown)
	_, err = owners("repair")
	require.ErrorContains(t, err, "exit status 1")
	_, err = owners("repair", "--apply")
	require.NoError(t, err)
	r.Kubectl("delete", "deploy/web")
	r.AwaitNone("configmap/cache", "--ignore-not-found")
}

func TestRetentionWaitsForARealJob(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t, "retention=e2e")
	ns.Apply(kube.Manifest("PodRetention", "e2e", "namespaceSelector: {matchLabels: {retention: e2e}}, ownerKinds: [Job], keepSucceeded: 1"))
	ns.Apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {completions: 3, template: {metadata: {labels: {app: j}},
		spec: {restartPolicy: Never, containers: [{name: app, image: "busybox:1", command: ["true"]}]}}}}`)
	cluster.Run(t, "kubectl", "wait", "podretention/e2e", "--for=jsonpath={.status.removed}=2", "--timeout=2m")
	require.Equal(t, "3", cluster.Run(t, "kubectl", "get", "job/j", "--namespace", ns.Name, "--output=jsonpath={.status.succeeded}"))
	require.Len(t, ns.Pods(t, "j"), 1)
}
