package presetdiff

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// counting reads saved objects, and accepts every dry run.
type counting struct {
	client.Client
	saved       *dump.Dump
	reads, pods atomic.Int32
}

func (c *counting) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	c.reads.Add(1)
	return c.saved.Get(ctx, key, into)
}

func (c *counting) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	c.reads.Add(1)
	return c.saved.List(ctx, into, options...)
}

func (c *counting) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	switch o := object.(type) {
	case *authorizationv1.SelfSubjectAccessReview:
		o.Status.Allowed = true
	case *corev1.Pod:
		c.pods.Add(1)
	}
	return nil
}

func parse(t *testing.T, file string) []manifest.Object {
	objects, err := manifest.Parse("f", []byte(file))
	require.NoError(t, err)
	return objects
}

func ask(t *testing.T, cluster, spec string) (*Report, *counting) {
	files, err := ReadFiles(parse(t, "{apiVersion: podsteward.io/v1, kind: ClusterPodPreset, metadata: {name: p}, spec: {namespaceSelector: {}, "+spec+"}}"), "default")
	require.NoError(t, err)
	c := &counting{saved: dump.New(parse(t, cluster), scheme.New())}
	report, err := Ask(t.Context(), Question{Client: c, Files: files, DryRuns: 200})
	require.NoError(t, err)
	return report, c
}

func object(apiVersion, kind, namespace, name, owner, rest string) string {
	return fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"namespace": %q, "name": %q, "uid": %q, "ownerReferences": [%s]}, %s}`+"\n",
		apiVersion, kind, namespace, name, kind+name, owner, rest)
}

func ownedBy(apiVersion, kind, name string) string {
	return fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "name": %q, "uid": %q, "controller": true}`, apiVersion, kind, name, kind+name)
}

const (
	podSpec     = `"spec": {"containers": [{"name": "app", "image": "app"}]}`
	withReplica = `"spec": {"template": {` + podSpec + `}}`
	noReplicas  = `"spec": {"replicas": 0, "template": {` + podSpec + `}}`
)

func TestThousandsOfWorkloadsTakeFewRequests(t *testing.T) {
	var cluster strings.Builder
	for n := range 100 {
		namespace := fmt.Sprint("team-", n)
		cluster.WriteString(object("v1", "Namespace", "", namespace, "", `"spec": {}`))
		for i := range 30 {
			name := fmt.Sprint("app-", i)
			cluster.WriteString(object("apps/v1", "Deployment", namespace, name, "", withReplica))
			cluster.WriteString(object("apps/v1", "ReplicaSet", namespace, name, ownedBy("apps/v1", "Deployment", name), withReplica))
			cluster.WriteString(object("v1", "Pod", namespace, name, ownedBy("apps/v1", "ReplicaSet", name), podSpec))
		}
	}
	report, c := ask(t, cluster.String(), "selector: {}, repair: {missed: Always}, sidecars: [{name: side, image: side}]")
	require.Equal(t, Summary{Examined: 3000, Affected: 3000, Restarted: 3000, Unchecked: 2800}, report.Summary)
	require.Len(t, report.Groups, 1)
	require.EqualValues(t, 200, c.pods.Load())
	require.Less(t, c.reads.Load(), int32(40))
}

func TestWorkloadsOfCustomOwnersCountOnce(t *testing.T) {
	rollout, spark := ownedBy("example.com/v1", "Rollout", "web"), ownedBy("example.com/v1", "Spark", "etl")
	report, _ := ask(t, object("v1", "Namespace", "", "shop", "", `"spec": {}`)+
		object("example.com/v1", "Rollout", "shop", "web", "", `"spec": {}`)+
		object("apps/v1", "ReplicaSet", "shop", "web-1", rollout, noReplicas)+
		object("apps/v1", "ReplicaSet", "shop", "web-2", rollout, withReplica)+
		object("v1", "Pod", "shop", "web-2-a", ownedBy("apps/v1", "ReplicaSet", "web-2"), podSpec)+
		object("example.com/v1", "Spark", "shop", "etl", "", `"spec": {}`)+
		object("v1", "Pod", "shop", "etl-1", spark, podSpec)+
		object("v1", "Pod", "shop", "etl-2", spark, podSpec),
		"selector: {}, repair: {missed: Always}, env: [{name: A}]")

	require.Len(t, report.Groups, 1)
	var got []string
	for _, w := range report.Groups[0].Workloads {
		got = append(got, fmt.Sprintf("%s/%s of %q: %d pods, estimated %t, evicted %d, held %q", w.Kind, w.Name, w.Owner, w.Pods, w.Estimated, w.Restart.Evicted, w.Restart.Held))
	}
	require.Equal(t, []string{
		`ReplicaSet/web-2 of "Rollout/web": 1 pods, estimated false, evicted 1, held ""`,
		`Spark/etl of "": 2 pods, estimated true, evicted 0, held "it is not known that Spark/etl would recreate it"`,
	}, got)
}
