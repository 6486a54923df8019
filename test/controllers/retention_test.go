package controllers

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestRetentionRemovesOnlyWhatNobodyNeeds(t *testing.T) {
	startOperator(t, "--retention-pods-per-minute=6000")
	ns := cluster.NewNamespace(t, "retention=yes")
	job := func(name string) *kube.Reply {
		return ns.Apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: ` + name + `}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	}
	add := func(name, metadata, phase string, ago time.Duration) *kube.Reply {
		pod := ns.Apply(podManifest("name: "+name+", "+metadata, ""))
		setStatus(t, pod, `phase: `+phase+`, containerStatuses: [{name: app, state: {terminated: {finishedAt: `+stamp(ago)+`}}}]`)
		return pod
	}
	ended, working := job("ended"), job("working")
	setStatus(t, ended, `startTime: `+stamp(time.Hour)+`, conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]`)
	add("bare-new", "", "Succeeded", time.Minute)
	add("bare-old", "", "Succeeded", time.Hour)
	add("bare-failed", "", "Failed", time.Hour)
	add("bare-expiring", "", "Failed", 24*time.Hour-3*time.Second)
	add("ended-new", ownedBy(ended), "Succeeded", time.Minute)
	add("ended-old", ownedBy(ended), "Succeeded", time.Hour)
	add("running", ownedBy(add("parent", "", "Failed", 48*time.Hour)), "Running", 48*time.Hour)
	add("unlisted", ownedBy(ns.Apply(workloadManifest("ReplicaSet", "web", ""))), "Failed", 48*time.Hour)
	add("unreadable", `ownerReferences: [{apiVersion: v1, kind: Secret, name: a, uid: a}, {apiVersion: example.com/v1, kind: Run, name: a, uid: b}]`, "Failed", 48*time.Hour)
	add("unknown", `ownerReferences: [{apiVersion: example.com/v1, kind: Run, name: a, uid: b}]`, "Failed", 48*time.Hour)
	add("working", ownedBy(working), "Failed", 48*time.Hour)

	retention := ns.Apply(kube.Manifest("PodRetention", "r", `namespaceSelector: {matchLabels: {retention: "yes"}},
		ownerKinds: [None, Job, Run.example.com], keepSucceeded: 1, maxAge: 24h, dryRun: true`))
	await := func(kept, protected, due, removed int64) {
		t.Helper()
		kube.Eventually(t, func(c *assert.CollectT) {
			var r v1.PodRetention
			require.NoError(c, cluster.Get(t.Context(), client.ObjectKey{Name: "r"}, &r))
			require.Equal(c, []int64{kept, protected, due, removed}, []int64{int64(r.Status.Kept), int64(r.Status.Protected), int64(r.Status.Due), r.Status.Removed})
		})
	}
	await(3, 3, 3, 0)
	patch(t, retention, "spec: {dryRun: false}")
	await(3, 3, 0, 3)
	require.Equal(t, "bare-failed bare-new ended-new parent running unknown unlisted unreadable working",
		cluster.Run(t, "kubectl", "get", "pods", "-n", ns.Name, "-o=jsonpath={.items[*].metadata.name}"))

	require.ErrorContains(t, ns.TryApply(kube.Manifest("PodRetention", "x", `namespaceSelector: {}`)).Err, "set keepSucceeded")
	require.ErrorContains(t, ns.TryApply(kube.Manifest("PodRetention", "x", `namespaceSelector: {}, maxAge: 1h, ownerKinds: [job]`)).Err, "spec.ownerKinds[0]")
}

func TestRetentionKeepsToItsRate(t *testing.T) {
	startOperator(t, "--retention-pods-per-minute=1")
	ns := cluster.NewNamespace(t, "rate=yes")
	for range 3 {
		setStatus(t, ns.Apply(podManifest("labels: {app: a}", "")), succeeded)
	}
	ns.Apply(kube.Manifest("PodRetention", "slow", `namespaceSelector: {matchLabels: {rate: "yes"}}, keepSucceeded: 0`))
	cluster.Run(t, "kubectl", "wait", "podretention/slow", "--for=jsonpath={.status.due}=2", "--timeout=2m")
	require.Len(t, ns.Pods(t, "a"), 2)
}

func TestRetentionReadsEachOwnerAFewTimesAndKeepsItsCount(t *testing.T) {
	// Ten go in a second, so these take more than twice as long as an answer counts as recent.
	const jobs = 230
	ns := cluster.NewNamespace(t, "linear=yes")
	for i := range jobs {
		job := ns.Apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: job-` + strconv.Itoa(i) + `}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
		setStatus(t, job, `startTime: `+stamp(time.Hour)+`, conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]`)
		setStatus(t, ns.Apply(podManifest(ownedBy(job), "")), succeeded)
	}
	var mu sync.Mutex
	reads, writes := map[string]int{}, 0
	observe(t, func(request *http.Request) error {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(request.URL.Path, "/jobs/job-") {
			reads[request.URL.Path]++
		} else if strings.HasSuffix(request.URL.Path, "/podretentions/linear/status") {
			writes++
			if writes == 2 {
				return errors.New("connection reset")
			}
		}
		return nil
	})
	stop := startOperator(t, "--retention-pods-per-minute=6000")
	ns.Apply(kube.Manifest("PodRetention", "linear", `namespaceSelector: {matchLabels: {linear: "yes"}}, ownerKinds: [Job], keepSucceeded: 0`))
	ns.AwaitNone("pods")
	cluster.Run(t, "kubectl", "wait", "podretention/linear", "--for=jsonpath={.status.removed}="+strconv.Itoa(jobs), "--timeout=2m")
	stop()
	require.Len(t, reads, jobs)
	require.LessOrEqual(t, slices.Max(slices.Collect(maps.Values(reads))), 2, "once to count, and once before the removal")
}
