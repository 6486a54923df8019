package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/test/backstage"
	"github.com/podsteward/podsteward/test/kube"
)

const failingPods = 500

// A fault is one way in which pods of the fleet fail. One without an ending never starts.
type fault struct {
	cause              root.Cause
	waiting            string
	ending             *corev1.ContainerStateTerminated
	warning, lastWords string
}

var faults = []fault{
	{
		cause: root.ScaledToZero, waiting: "CrashLoopBackOff", ending: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1},
		lastWords: "fatal: dial tcp postgres.databases.svc.cluster.local:5432: connect: connection refused",
	},
	{
		cause: "ApplicationCrash", waiting: "CrashLoopBackOff", ending: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 2},
		lastWords: "panic: runtime error: index out of range [3] with length 3",
	},
	{cause: root.MemoryLimitTooLow, waiting: "CrashLoopBackOff", ending: &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137}},
	{cause: root.ImageMissing, waiting: troubles[0].waiting, warning: troubles[0].message},
}

// roots has why follow 500 failing pods, and leaves the fleet healthy again.
func roots(b *testing.B) {
	addDependencies(b)
	var kinds [][]backstage.Entry
	for _, f := range faults {
		kinds = append(kinds, f.entries(b))
	}
	for _, workloads := range []int{failingPods / podsPerDeployment, failingPods} {
		b.Run(fmt.Sprint(workloads, "-workloads"), func(b *testing.B) {
			// The first pods of Deployments that are evenly spread.
			stride := fleet.size / workloads
			fails := func(pod int) bool { return pod%stride < failingPods/workloads }
			write(b, 0, fleet.size, func(pod int) []backstage.Entry {
				if !fails(pod) {
					return nil
				}
				kind := pod / stride % len(faults)
				logs.lastWords.Store(path.Base(string(copyOf(pod, fleet.healthy)[0].Key)), faults[kind].lastWords)
				return kinds[kind]
			})
			defer heal(b, fails)
			measureRoots(b)
		})
	}
}

func measureRoots(b *testing.B) {
	args := []string{"why", "-A", "--stuck-for=1s"}
	type item struct{ Namespace string }
	var answer struct {
		Items []item
		Roots []root.Root
	}
	var start time.Time
	await(b, func(t *assert.CollectT) {
		start = time.Now()
		stdout, _ := command(b, auditedKubeconfig, binary, append(args, "--output=json")...).Output()
		require.NoError(t, os.WriteFile(resultFile(b, "json"), stdout, 0o600))
		require.NoError(t, json.Unmarshal(stdout, &answer))
		// The chart's own pods are never scheduled here.
		require.Len(t, slices.DeleteFunc(answer.Items, func(i item) bool { return i.Namespace == "podsteward" }), failingPods)
	})
	for _, f := range faults {
		assert.True(b, slices.ContainsFunc(answer.Roots, func(r root.Root) bool { return r.Cause == f.cause }), "no root is %s", f.cause)
	}
	requests := requestsSince(b, start)
	counts := map[string]int{}
	for _, r := range requests {
		counts[r.Verb+" "+cmp.Or(path.Join(r.ObjectRef.Resource, r.ObjectRef.Subresource), "discovery")]++
	}
	var table strings.Builder
	for _, request := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&table, "%5d %s\n", counts[request], request)
	}
	require.NoError(b, os.WriteFile(resultFile(b, "requests"), []byte(table.String()), 0o600))

	measure(b, 3, 1, binary, args...)
	report(b, len(answer.Roots), "roots")
	report(b, len(requests), "requests")
	report(b, counts["get pods/log"], "logs")
}

// addDependencies gives each Deployment a Service, and each namespace the Secrets that its pods name. The database that
// they all name is scaled to zero.
func addDependencies(b *testing.B) {
	origin := cluster.In(b, originNamespace)
	// The copies would share a cluster IP.
	origin.Apply(`{apiVersion: v1, kind: Service, metadata: {name: ` + fleet.deployment.Name + `},
		spec: {clusterIP: None, selector: {app.kubernetes.io/name: ` + fleet.deployment.Name + `}, ports: [{port: 8080, targetPort: http}]}}`)
	addToEvery(b, podsPerDeployment, stored(b, "services/specs", fleet.deployment.Name))
	addSecrets(b)

	createNamespace(b, "databases", nil)
	databases := cluster.In(b, "databases")
	databases.Apply(kube.WorkloadManifest("StatefulSet", "postgres", "replicas: 0", "", "postgres"))
	databases.Apply(`{apiVersion: v1, kind: Service, metadata: {name: postgres}, spec: {selector: {app: postgres}, ports: [{port: 5432}]}}`)
}

func addSecrets(b *testing.B) {
	origin := cluster.In(b, originNamespace)
	origin.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: database}, stringData: {password: a}}`)
	origin.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: certs}, stringData: {ca.crt: a}}`)
	addToEvery(b, podsPerNamespace, stored(b, "secrets", "database"), stored(b, "secrets", "certs"))
}

// addToEvery stores a copy of the entries for every so many pods.
func addToEvery(b *testing.B, pods int, entries ...backstage.Entry) {
	write(b, 0, fleet.size, func(pod int) []backstage.Entry {
		if pod%pods != 0 {
			return nil
		}
		return entries
	})
}

// entries returns the fleet's pod as it is stored when its first container has the fault, and any Event.
func (f fault) entries(b *testing.B) []backstage.Entry {
	current := func() *corev1.Pod {
		pod := &corev1.Pod{}
		require.NoError(b, cluster.Get(b.Context(), client.ObjectKeyFromObject(fleet.pod), pod))
		return pod
	}
	well := current().Status.ContainerStatuses[1]
	setStatus(b, current(), corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: f.waiting}})
	defer func() { setStatus(b, current(), running()) }()
	pod := current()
	pod.Status.ContainerStatuses[1] = well
	if f.ending != nil {
		ending, status := *f.ending, &pod.Status.ContainerStatuses[0]
		ending.StartedAt, ending.FinishedAt = metav1.Now(), metav1.Now()
		pod.Status.Phase, status.RestartCount, status.LastTerminationState.Terminated = corev1.PodRunning, 6, &ending
	}
	require.NoError(b, cluster.Status().Update(b.Context(), pod, client.FieldOwner("kubelet")))
	entries := []backstage.Entry{stored(b, "pods", pod.Name)}
	if f.warning != "" {
		entries = append(entries, storedWarning(b, "Failed", f.warning))
	}
	return entries
}

func heal(b *testing.B, failed func(pod int) bool) {
	logs.lastWords.Clear()
	write(b, 0, fleet.size, func(pod int) []backstage.Entry {
		if !failed(pod) {
			return nil
		}
		return healthy(pod)
	})
	for team := range fleet.size / podsPerNamespace {
		require.NoError(b, cluster.DeleteAllOf(b.Context(), &corev1.Event{}, client.InNamespace(fmt.Sprintf("team-%04d", team))))
	}
}
