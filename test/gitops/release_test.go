package gitops

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/kube"
)

// The commands that a commit may give a step.
const (
	passes = `["true"]`
	fails  = `["false"]`
	waits  = `[sh, -c, "` + kube.WaitScript + `"]`
)

// A commit is the page's RolloutHook and Deployment, at a version and with commands for the steps schema and smoke.
type commit struct {
	version, pre, post string
	// edits are more pairs of a text of the page and its replacement.
	edits []string
}

var good = commit{version: "1", pre: "[echo, migrating]", post: "[echo, testing]"}

func (c commit) objects(t *testing.T, namespace string) (hook, deployment *unstructured.Unstructured) {
	t.Helper()
	const separator = "---\n"
	page := fromPage(t, "apiVersion: podsteward.io/v1\nkind: RolloutHook") + separator + fromPage(t, "apiVersion: apps/v1")
	edits := append([]string{`"1"`, `"` + c.version + `"`, "migrate@1", "migrate@" + c.version, good.pre, c.pre, good.post, c.post}, c.edits...)
	for i := 0; i < len(edits); i += 2 {
		require.Contains(t, page, edits[i])
		page = strings.ReplaceAll(page, edits[i], edits[i+1])
	}
	first, second, _ := strings.Cut(page, separator)
	hook, deployment = parse(t, first), parse(t, second)
	hook.SetNamespace(namespace)
	deployment.SetNamespace(namespace)
	return hook, deployment
}

// unpinned takes the version out of the RolloutHook and the annotation.
func (c commit) unpinned() commit {
	c.edits = append([]string{`version: "` + c.version + `"`, "", "migrate@" + c.version, "migrate"}, c.edits...)
	return c
}

func live(t require.TestingT, ns *kube.Namespace, declared *unstructured.Unstructured) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(declared.GroupVersionKind())
	require.NoError(t, ns.Get(context.Background(), client.ObjectKeyFromObject(declared), object))
	return object
}

// awaitOnly waits until one version has all the replicas, and every other ReplicaSet is at zero.
func awaitOnly(t *testing.T, r *kube.Rollout, version string) {
	t.Helper()
	r.AwaitServing(version, 2)
	kube.Eventually(t, func(c *assert.CollectT) { require.Equal(c, map[string]int32{version: 2}, capacity(c, r)) })
}

// capacity has the replicas of each version that is to have any.
func capacity(t require.TestingT, r *kube.Rollout) map[string]int32 {
	var sets appsv1.ReplicaSetList
	require.NoError(t, r.List(context.Background(), &sets, client.InNamespace(r.Name)))
	replicas := map[string]int32{}
	for _, set := range sets.Items {
		if *set.Spec.Replicas > 0 {
			replicas[set.Spec.Template.Spec.Containers[0].Env[0].Value] += *set.Spec.Replicas
		}
	}
	return replicas
}

// requireRuns compares the number of pods that the steps schema and smoke have had for a version.
func requireRuns(t *testing.T, r *kube.Rollout, version string, schema, smoke int) {
	t.Helper()
	r.CatchUp()
	require.Len(t, r.PodsSeen(version, "schema"), schema, "pods of the step schema")
	require.Len(t, r.PodsSeen(version, "smoke"), smoke, "pods of the step smoke")
}
