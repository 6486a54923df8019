package controllers

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// The states that a kubelet would report.
const (
	ready     = `phase: Running, conditions: [{type: Ready, status: "True"}]`
	crashing  = `phase: Running, containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}}]`
	inInit    = `phase: Pending, conditions: [{type: Initialized, status: "False"}]`
	unready   = `phase: Running, conditions: [{type: Ready, status: "False"}]`
	succeeded = `phase: Succeeded`
)

// An app is a workload whose controllers are played by the test.
type app struct {
	t    *testing.T
	ns   *kube.Namespace
	name string
	// top is the workload, and owner the pods' controller. They differ for a Deployment.
	top, owner *kube.Reply
}

// newApp makes a workload whose status says that it is complete, and a pod for each state.
func newApp(t *testing.T, ns *kube.Namespace, kind, name string, states ...string) *app {
	t.Helper()
	a := &app{t: t, ns: ns, name: name, top: ns.Apply(workloadManifest(kind, name, ""))}
	if a.owner = a.top; kind == "Deployment" {
		a.owner = ns.Apply(workloadManifest("ReplicaSet", name, ownedBy(a.top)))
	}
	for _, object := range []*kube.Reply{a.owner, a.top} {
		if kind != "DaemonSet" {
			patch(t, object, `spec: {replicas: `+strconv.Itoa(len(states))+`}`)
		}
		completeStatus(t, object, len(states))
	}
	for _, state := range states {
		a.addPod(state)
	}
	return a
}

func completeStatus(t *testing.T, object *kube.Reply, pods int) {
	t.Helper()
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(object.Object), object.Object))
	status := []string{`observedGeneration: ` + strconv.Itoa(int(object.Object.GetGeneration()))}
	fields := []string{"replicas", "readyReplicas", "availableReplicas", "updatedReplicas"}
	if object.Object.GetKind() == "DaemonSet" {
		fields = []string{"desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberReady", "numberAvailable"}
	}
	for _, field := range fields {
		status = append(status, field+": "+strconv.Itoa(pods))
	}
	setStatus(t, object, strings.Join(status, ", "))
}

func mergePatch(t *testing.T, text string) client.Patch {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte("{" + text + "}"))
	require.NoError(t, err)
	return client.RawPatch(types.MergePatchType, converted)
}

func patch(t *testing.T, object *kube.Reply, text string) {
	t.Helper()
	require.NoError(t, cluster.Patch(t.Context(), object.Object, mergePatch(t, text)))
}

func setStatus(t *testing.T, object *kube.Reply, status string) {
	t.Helper()
	require.NoError(t, cluster.Status().Patch(t.Context(), object.Object, mergePatch(t, "status: {"+status+"}")))
}

// addPod creates a pod from the workload's template as it is now.
func (a *app) addPod(state string) *kube.Reply {
	a.t.Helper()
	annotations := ""
	if token := a.rolloutToken(a.t); token != "" {
		annotations = `annotations: {` + v1.RolloutAnnotation + `: "` + token + `"}, `
	}
	pod := a.ns.Apply(podManifest(`labels: {app: `+a.name+`}, `+annotations+ownedBy(a.owner), ""))
	setStatus(a.t, pod, state)
	return pod
}

func (a *app) about() string { return a.top.Object.GetKind() + "/" + a.name }

func (a *app) awaitEvent(reason, text string) {
	a.t.Helper()
	a.ns.AwaitEvent(a.about(), reason, text)
}

func (a *app) pods() []corev1.Pod { return a.ns.Pods(a.t, a.name) }

func (a *app) awaitPods(n int) {
	a.t.Helper()
	kube.Eventually(a.t, func(t *assert.CollectT) { require.Len(t, a.ns.Pods(t, a.name), n) })
}

func (a *app) rolloutToken(t require.TestingT) string {
	object := a.top.Object.DeepCopy()
	require.NoError(t, cluster.Get(a.t.Context(), client.ObjectKeyFromObject(object), object))
	token, _, err := unstructured.NestedString(object.Object, "spec", "template", "metadata", "annotations", v1.RolloutAnnotation)
	require.NoError(t, err)
	return token
}

// completeRollout replaces all pods.
func (a *app) completeRollout() {
	a.t.Helper()
	old := a.pods()
	for i := range old {
		a.addPod(ready)
		require.NoError(a.t, cluster.Delete(a.t.Context(), &old[i]))
	}
	completeStatus(a.t, a.top, len(old))
}

// startRepair starts an operator that is quick to repair. The ledger is emptied when the test ends.
func startRepair(t *testing.T, args ...string) (stop func()) {
	t.Helper()
	t.Cleanup(func() {
		ledger := &corev1.ConfigMap{}
		ledger.Namespace, ledger.Name = "podsteward", "podsteward-repair"
		assert.NoError(t, cluster.Patch(context.WithoutCancel(t.Context()), ledger, mergePatch(t, "data: null")))
	})
	return startOperator(t, append([]string{"--repair-owner-interval=1ms", "--repair-settle-for=0s", "--repair-pods-per-minute=1000"}, args...)...)
}

// awaitRepairPass returns after repair has looked at all that came before, which shows what repair does not do. It has
// repair come to a pod that it must refuse.
func awaitRepairPass(t *testing.T) {
	t.Helper()
	ns := cluster.NewNamespace(t)
	pod := ns.Apply(podManifest("", ""))
	setStatus(t, pod, crashing)
	ns.Preset("sentinel", "selector: {}, "+envA)
	ns.AwaitEvent("Pod/"+pod.Object.GetName(), "RepairRefused", "nothing would recreate it")
}
