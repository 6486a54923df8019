package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// reloads has 100 workloads use 100 ConfigMaps and Secrets each, and compares the operator before and after they opt in.
func reloads(b *testing.B) {
	const workloads, each, size = 100, 100, 50_000
	ns := cluster.NewNamespace(b)
	cluster.Run(b, "helm", "upgrade", "podsteward", kube.Chart, "--namespace=podsteward", "--reuse-values", "--set=reload.secretNamespaces={"+ns.Name+"}")
	var writes errgroup.Group
	writes.SetLimit(8)
	for w := range workloads {
		var from []string
		for i := range each {
			meta, content := metav1.ObjectMeta{Namespace: ns.Name, Name: fmt.Sprintf("settings-%d-%d", w, i)}, map[string]string{"k": strings.Repeat("x", size)}
			object, ref := client.Object(&corev1.ConfigMap{ObjectMeta: meta, Data: content}), "configMapRef"
			if i%2 == 1 {
				object, ref = &corev1.Secret{ObjectMeta: meta, StringData: content}, "secretRef"
			}
			writes.Go(func() error { return cluster.Create(b.Context(), object) })
			from = append(from, "{"+ref+": {name: "+meta.Name+"}}")
		}
		name := fmt.Sprint("app-", w)
		set := ns.Apply(kube.WorkloadManifest("StatefulSet", name, "", "", "true")).Object
		ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `-0, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: ` + name + `, uid: ` + string(set.GetUID()) + `, controller: true}]},
			spec: {containers: [{name: app, image: app, envFrom: [` + strings.Join(from, ",") + `]}]}}`)
	}
	require.NoError(b, writes.Wait())
	defer func() {
		ns.Kubectl("delete", "statefulsets,pods", "--all", "--wait=false")
		assert.NoError(b, cluster.DeleteAllOf(b.Context(), &corev1.ConfigMap{}, client.InNamespace(ns.Name)))
		assert.NoError(b, cluster.DeleteAllOf(b.Context(), &corev1.Secret{}, client.InNamespace(ns.Name)))
	}()

	operator := startOperator(b)
	awaitQuiet(b)
	before, start := operator.peak(b), time.Now()
	ns.Kubectl("annotate", "statefulsets", "--all", v1.ReloadAnnotation+"=true")
	await(b, func(t *assert.CollectT) {
		var all v1.ReloadList
		require.NoError(t, cluster.List(b.Context(), &all, client.InNamespace(ns.Name)))
		sources := 0
		for _, r := range all.Items {
			sources += len(r.Status.Sources)
		}
		require.Equal(t, workloads*each, sources)
	})
	report(b, time.Since(start).Seconds(), "all-read-s")
	awaitQuiet(b)

	start = time.Now()
	ns.Kubectl("patch", "secret/settings-7-1", `--patch={"stringData": {"k": "changed"}}`)
	await(b, func(t *assert.CollectT) {
		require.NotZero(t, metric(t, "podsteward_reloads_total", `outcome="changed"`))
	})
	report(b, time.Since(start).Seconds(), "change-seen-s")
	report(b, before, "before-MiB")
	report(b, operator.peak(b)-before, "added-MiB")
	profile(b, "heap", "gc=1")
}
