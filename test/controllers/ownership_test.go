package controllers

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/query/owners"
	"github.com/podsteward/podsteward/test/kube"
)

func configMap(name string, refs ...string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `, ownerReferences: [` + strings.Join(refs, ", ") + `]}}`
}

// refTo spells a reference, with some of its words replaced.
func refTo(parent *kube.Reply, replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(ownership.Spell(owner.Ref(parent.Object.GroupVersionKind(), parent.Object)))
}

func TestTheGuardSaysWhatWillHappenAndGivesTheRightReference(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	web, service := ns.Apply(workloadManifest("Deployment", "web", "")), ns.Apply(`{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {clusterIP: None}}`)
	elsewhere := cluster.NewNamespace(t).Apply(workloadManifest("Deployment", "far", ""))
	const deleted, never = "will delete this object; ", "will never delete this object, even when its owners have gone; "
	right := "the right reference is " + refTo(web)
	for ref, warning := range map[string]string{
		refTo(web): "",
		`{apiVersion: v1, kind: Secret, name: unreadable, uid: u}`: "",
		refTo(web, "Deployment", "StatefulSet"):                    "has the UID of Deployment/web, so the garbage collector " + deleted + right,
		refTo(web, "name: web", "name: wbe"):                       deleted + right,
		refTo(web, "uid: ", "uid: old-"):                           deleted + "if that object is meant, " + right,
		refTo(web, "apps/v1", "extensions/v1beta1"):                "which the cluster does not serve, so the garbage collector " + never + right,
		refTo(web, "apps/v1", "v1"):                                never + right,
		refTo(service, "Service", "Pod"):                           "the right reference is " + refTo(service),
		refTo(elsewhere):                                           "points into namespace " + elsewhere.Object.GetNamespace(),
		refTo(web) + "," + refTo(elsewhere):                        "will drop the reference",
	} {
		kube.Eventually(t, func(c *assert.CollectT) {
			warnings := strings.Join(ns.Apply(configMap("c", ref), dryRun).Warnings, "\n")
			require.Contains(c, warnings, warning, ref)
			require.Equal(c, warning == "", warnings == "", warnings)
		})
	}

	bad := refTo(web, "apps/v1", "apps/v1beta2")
	require.Len(t, ns.Apply(configMap("c", bad)).Warnings, 1)
	require.Empty(t, ns.Apply(configMap("c", bad, refTo(service))).Warnings, "an old fault is not this writer's")
	ns.AwaitEvent("ConfigMap/c", "BadOwnerReference", "UnservedVersion: warned")
	_, metrics := kube.HTTPGet(t.Context(), t, "http://"+addresses.Metrics+"/metrics")
	require.Positive(t, kube.SumOf(t, metrics, "podsteward_owner_reference_faults_total", "UnservedVersion", "warned"))

	require.Empty(t, ns.Apply(strings.Replace(configMap("s", bad), "ConfigMap", "Secret", 1)).Warnings)
	controller := cluster.As(t, "system:serviceaccount:kube-system:replicaset-controller", "system:masters").In(t, ns.Name)
	require.Empty(t, controller.Apply(configMap("d", bad)).Warnings)
}

func TestTheGuardCanRefuseAndFailsOpen(t *testing.T) {
	stop := startOperator(t, "--owner-guard-refuse", "--owner-guard-resources=clusterroles.rbac.authorization.k8s.io")
	ns := cluster.NewNamespace(t)
	role := `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, ownerReferences: [` + refTo(ns.Apply(configMap("c"))) + `]}}`
	kube.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, ns.TryApply(role, dryRun).Err, "names a namespaced owner for an object without a namespace, so the garbage collector would never")
	})
	stop()
	ns.Apply(role, dryRun)
}

func TestAuditAndRepair(t *testing.T) {
	ns := cluster.NewNamespace(t)
	web, leaving := ns.Apply(workloadManifest("Deployment", "web", "")), ns.Apply(workloadManifest("Deployment", "leaving", "finalizers: [example.com/keep]"))
	racing := ns.Apply(workloadManifest("Deployment", "racing", ""))
	require.NoError(t, cluster.Delete(t.Context(), leaving.Object))
	old := []string{"apps/v1", "apps/v1beta2"}
	ns.Apply(configMap("fine", refTo(web)))
	ns.Apply(configMap("firm", refTo(web, old...)))
	ns.Apply(configMap("leaving", refTo(leaving, old...)))
	ns.Apply(configMap("namesake", refTo(web, append(old, "uid: ", "uid: old-")...)))
	ns.Apply(configMap("racing", refTo(racing, old...)))
	ns.Apply(configMap("shielded", refTo(web, "Deployment", "Widget", "uid: ", "uid: a-"), refTo(web, "name: web", "name: gone", "uid: ", "uid: b-")))
	setStatus(t, ns.Apply(podManifest("name: stray", "")), succeeded)
	ns.Apply(`{apiVersion: v1, kind: Event, metadata: {name: e}, reason: OwnerRefInvalidNamespace, involvedObject: {kind: Secret, namespace: ` + ns.Name + `, name: victim, uid: v}}`)

	l := gather(t, ns.Name)
	audit, err := l.Audit(t.Context())
	require.NoError(t, err)
	var found []string
	for _, f := range audit.Items {
		found = append(found, f.Name.Name+" "+string(f.Fault))
	}
	require.Equal(t, []string{
		"firm UnservedVersion", "leaving UnservedVersion", "namesake UnservedVersion", "racing UnservedVersion", "shielded UnknownKind", "shielded OwnerGone",
		"victim OwnerRefInvalidNamespace", "stray FinishedWithoutOwner",
	}, found)

	results := func(plan []*owners.Repair) map[string]owners.Result {
		results := map[string]owners.Result{}
		for _, r := range plan {
			l.Apply(t.Context(), cluster, r)
			results[r.Name.Name] = r.Result
		}
		return results
	}
	plan := l.Plan(false)
	require.NoError(t, cluster.Delete(t.Context(), racing.Object))
	require.Equal(t, map[string]owners.Result{
		"firm": owners.Applied, "leaving": owners.Refused, "namesake": owners.Left, "racing": owners.Failed, "shielded": owners.Left,
	}, results(plan))
	require.Equal(t, "apps/v1", cluster.Run(t, "kubectl", "get", "configmap/firm", "-n", ns.Name, "-o=jsonpath={.metadata.ownerReferences[*].apiVersion}"))

	// Whoever may not read the owner does not know that the reference has no correction.
	blind := gather(t, ns.Name).World
	blind.Get = func(ownership.Kind, string, string) (*ownership.Object, error) { return nil, errors.New("forbidden") }
	namesake, err := l.Find(schema.GroupVersionKind{Kind: "ConfigMap"}, ns.Name, "namesake")
	require.NoError(t, err)
	_, edits, _ := blind.Repair(namesake, true)
	require.Empty(t, edits)

	l = gather(t, ns.Name)
	require.Equal(t, map[string]owners.Result{
		"leaving": owners.Refused, "namesake": owners.Applied, "racing": owners.Applied, "shielded": owners.Refused,
	}, results(l.Plan(true)))
}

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
	cluster.Run(t, "kubectl", "wait", "podretention/slow", "--for=jsonpath={.status.due}=2")
	require.Len(t, ns.Pods(t, "a"), 2)
}
