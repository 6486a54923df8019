package root_test

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/query/why"
)

var (
	now   = time.Date(2030, 3, 4, 12, 0, 0, 0, time.UTC)
	known = scheme.New()
)

func ago(d time.Duration) metav1.Time { return metav1.NewTime(now.Add(-d)) }

// A cluster starts healthy, and a case breaks it. In namespace shop, web calls cart and cart calls db. They run on
// node-a; node-b is idle, and control is the control plane.
//
// An object is named as namespace/Kind/name, or Kind/name. In YAML, ago(5m) stands for that time.
type cluster struct {
	t                      *testing.T
	web, cart, db, coredns *app
	// question is about all namespaces unless a case says otherwise.
	question why.Question

	apps    []*app
	objects []object
	// edits are made once the apps have become objects.
	edits []func([]object) []object
	logs  map[root.Log][]string
	// unreadable has the kinds that a dump lacks and that a cluster forbids.
	unreadable []string
}

type object struct {
	ref  string
	json []byte
}

func healthy(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{t: t, logs: map[root.Log][]string{}}
	c.node("node-a", `metadata: {labels: {topology.kubernetes.io/zone: east}}`)
	c.node("node-b", `metadata: {labels: {topology.kubernetes.io/zone: west}}`)
	c.node("control", `{metadata: {labels: {node-role.kubernetes.io/control-plane: ""}}, spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}}`)
	c.web = c.deployment("shop/web", 8080).env("CART_ADDR", "cart:7070")
	c.cart = c.deployment("shop/cart", 7070).env("DB_HOST", "db").env("DB_PORT", "5432")
	c.db = c.statefulSet("shop/db", 5432).container(`image: postgres:17`)
	c.coredns = c.deployment("kube-system/coredns", 0).container(`ports: [{name: dns, containerPort: 53, protocol: UDP}]`)
	c.add("kube-system/Service/kube-dns", `spec: {clusterIP: 10.96.0.10, selector: {app: coredns}, ports: [{name: dns, port: 53, protocol: UDP}]}`)
	// With one object of a kind, a dump shows that there were no others.
	c.add("shop/ServiceAccount/default")
	c.add("shop/ConfigMap/kube-root-ca.crt")
	c.add("shop/Secret/unrelated")
	c.add("StorageClass/standard", `provisioner: ebs.csi.aws.com`)
	c.event("Node/control", "Normal", "Starting", "Starting kubelet.")
	return c
}

func (c *cluster) node(name string, patches ...string) {
	c.add("Node/"+name, append([]string{`
metadata: {labels: {kubernetes.io/hostname: ` + name + `, kubernetes.io/arch: amd64}}
status:
  allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", message: kubelet is posting ready status, lastTransitionTime: ago(48h)}]`}, patches...)...)
}

// workers patches node-a and node-b.
func (c *cluster) workers(patch string) {
	c.patch("Node/node-a", patch)
	c.patch("Node/node-b", patch)
}

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ControllerRevision": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
	"Ingress": "networking.k8s.io/v1", "IngressClass": "networking.k8s.io/v1", "NetworkPolicy": "networking.k8s.io/v1",
	"Role": "rbac.authorization.k8s.io/v1", "RoleBinding": "rbac.authorization.k8s.io/v1", "ClusterRoleBinding": "rbac.authorization.k8s.io/v1",
	"StorageClass": "storage.k8s.io/v1", "Lease": "coordination.k8s.io/v1", "HorizontalPodAutoscaler": "autoscaling/v2", "APIService": "apiregistration.k8s.io/v1",
	"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
	"PriorityClass": "scheduling.k8s.io/v1", "RuntimeClass": "node.k8s.io/v1", "PodDisruptionBudget": "policy/v1", "Reload": "podsteward.io/v1", "PodPreset": "podsteward.io/v1", "ClusterPodPreset": "podsteward.io/v1",
	"ExternalSecret": "external-secrets.io/v1", "SecretStore": "external-secrets.io/v1", "Certificate": "cert-manager.io/v1", "Issuer": "cert-manager.io/v1",
	"Workload": "kueue.x-k8s.io/v1beta1", "LocalQueue": "kueue.x-k8s.io/v1beta1", "ClusterQueue": "kueue.x-k8s.io/v1beta1",
	"SyntheticCheck": "podsteward.io/v1", "HTTPRoute": "gateway.networking.k8s.io/v1", "ScaledObject": "keda.sh/v1alpha1", "HelmRelease": "helm.toolkit.fluxcd.io/v2", "Backup": "velero.io/v1",
}

func parse(ref string) (kind schema.GroupVersionKind, namespace, name string) {
	parts := append([]string{""}, strings.Split(ref, "/")...)
	parts = parts[len(parts)-3:]
	version, grouped := apiVersions[parts[1]]
	if !grouped {
		version = "v1"
	}
	return schema.FromAPIVersionAndKind(version, parts[1]), parts[0], parts[2]
}

func uid(ref string) types.UID { return types.UID("uid-" + ref) }

// add makes an object of patches in YAML.
func (c *cluster) add(ref string, patches ...string) {
	kind, namespace, name := parse(ref)
	o := object{ref, []byte(c.encode(metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: uid(ref), CreationTimestamp: ago(48 * time.Hour)},
	}))}
	for _, patch := range patches {
		o = c.patched(o, patch)
	}
	c.objects = append(c.objects, o)
}

// patch changes any object, an app's too, as kubectl patch would.
func (c *cluster) patch(ref, patch string) {
	c.edits = append(c.edits, func(objects []object) []object {
		i := slices.IndexFunc(objects, func(o object) bool { return o.ref == ref })
		require.NotEqual(c.t, -1, i, "there is no %s", ref)
		objects[i] = c.patched(objects[i], patch)
		return objects
	})
}

// remove takes out the objects that match a pattern.
func (c *cluster) remove(pattern string) {
	c.edits = append(c.edits, func(objects []object) []object {
		left := slices.DeleteFunc(slices.Clone(objects), func(o object) bool { matches, _ := path.Match(pattern, o.ref); return matches })
		require.Less(c.t, len(left), len(objects), "there is no %s", pattern)
		return left
	})
}

// event has been repeated for half an hour, and was last seen a minute ago.
func (c *cluster) event(about, kindOfEvent, reason, message string, patches ...string) {
	kind, namespace, name := parse(about)
	home := namespace
	if home == "" {
		home = metav1.NamespaceDefault
	}
	c.add(fmt.Sprintf("%s/Event/%s.%d", home, name, len(c.objects)), append([]string{c.encode(corev1.Event{
		InvolvedObject: corev1.ObjectReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: namespace, Name: name, UID: uid(about)},
		Type:           kindOfEvent, Reason: reason, Message: message, Count: 9, FirstTimestamp: ago(30 * time.Minute), LastTimestamp: ago(time.Minute),
	})}, patches...)...)
}

func (c *cluster) warning(about, reason, message string, patches ...string) {
	c.event(about, corev1.EventTypeWarning, reason, message, patches...)
}

// condition is a patch with one that has held for half an hour.
func condition(kind, status, reason, message string) string {
	return fmt.Sprintf(`status: {conditions: [{type: %s, status: %q, reason: %q, message: %q, lastTransitionTime: ago(30m)}]}`, kind, status, reason, message)
}

// ownedBy is a patch that gives an object a controller.
func ownedBy(ref string) string {
	kind, _, name := parse(ref)
	return fmt.Sprintf(`{"metadata": {"ownerReferences": [{"apiVersion": %q, "kind": %q, "name": %q, "uid": %q, "controller": true}]}}`, kind.GroupVersion(), kind.Kind, name, uid(ref))
}

// eager asks as --stuck-for 0 does.
func (c *cluster) eager() { c.question.StuckFor = new(time.Duration) }

func (c *cluster) encode(value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(c.t, err)
	return string(encoded)
}

var relativeTime = regexp.MustCompile(`ago\((\w+)\)`)

func (c *cluster) toJSON(patch string) []byte {
	encoded := []byte(relativeTime.ReplaceAllStringFunc(patch, func(match string) string {
		d, err := time.ParseDuration(relativeTime.FindStringSubmatch(match)[1])
		require.NoError(c.t, err)
		return c.encode(ago(d))
	}))
	if json.Valid(encoded) {
		return encoded
	}
	encoded, err := yaml.YAMLToJSON(encoded)
	require.NoError(c.t, err, patch)
	return encoded
}

func (c *cluster) patched(o object, patch string) object {
	kind, _, _ := parse(o.ref)
	var shape any = metav1.PartialObjectMetadata{}
	if typed, err := known.New(kind); err == nil {
		shape = typed
	}
	merged, err := strategicpatch.StrategicMergePatch(o.json, c.toJSON(patch), shape)
	require.NoError(c.t, err, patch)
	return object{o.ref, merged}
}

// merge patches a Go value, and refuses a field that it does not have.
func merge[T any](c *cluster, into *T, patch string) {
	merged, err := strategicpatch.StrategicMergePatch([]byte(c.encode(into)), c.toJSON(patch), into)
	require.NoError(c.t, err, patch)
	var fresh T
	require.NoError(c.t, yaml.UnmarshalStrict(merged, &fresh), patch)
	*into = fresh
}

// build returns all objects.
func (c *cluster) build() []object {
	for _, a := range c.apps {
		a.build()
	}
	for _, o := range c.objects {
		_, namespace, _ := parse(o.ref)
		if namespace != "" && !slices.ContainsFunc(c.objects, func(o object) bool { return o.ref == "Namespace/"+namespace }) {
			c.add("Namespace/" + namespace)
		}
	}
	for _, edit := range c.edits {
		c.objects = edit(c.objects)
	}
	return slices.DeleteFunc(c.objects, func(o object) bool {
		kind, _, _ := parse(o.ref)
		return slices.Contains(c.unreadable, kind.Kind)
	})
}
