package controllers

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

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

func TestSlowDiscoveryDoesNotHoldUpKnownKinds(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	parent := ns.Apply(configMap("owner"))
	good, bad := configMap("good", refTo(parent)), configMap("bad", refTo(parent, "uid: ", "uid: old-"))
	kube.Eventually(t, func(c *assert.CollectT) { require.Len(c, ns.Apply(bad, dryRun).Warnings, 1) })

	asked := make(chan struct{}, 1)
	observe(t, func(request *http.Request) error {
		if request.URL.Path == "/api" {
			asked <- struct{}{}
			<-t.Context().Done()
		}
		return nil
	})
	unknown := make(chan *kube.Reply)
	go func() { unknown <- ns.TryApply(configMap("odd", refTo(parent, "ConfigMap", "Novelty")), dryRun) }()
	<-asked
	require.Empty(t, ns.Apply(good, dryRun).Warnings)
	require.Len(t, ns.Apply(bad, dryRun).Warnings, 1, "the guard did not answer")

	reply := <-unknown
	require.NoError(t, reply.Err)
	require.Empty(t, reply.Warnings, "without discovery, nobody knows that the kind is not served")
}
