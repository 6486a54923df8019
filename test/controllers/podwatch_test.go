package controllers

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/query/why"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	noImage  = `phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: manifest unknown}}}]`
	creating = `phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]`
)

func stamp(ago time.Duration) string {
	return `"` + time.Now().Add(-ago).UTC().Format(time.RFC3339) + `"`
}

// warn writes an Event as a kubelet or a controller would.
func warn(ns *kube.Namespace, about *kube.Reply, reason, message string) {
	o := about.Object
	ns.Apply(`{apiVersion: v1, kind: Event, metadata: {generateName: event-}, type: Warning, reason: ` + reason + `, message: ` + strconv.Quote(message) + `,
		lastTimestamp: ` + stamp(0) + `, involvedObject: {kind: ` + o.GetKind() + `, namespace: ` + ns.Name + `, name: ` + o.GetName() + `, uid: ` + string(o.GetUID()) + `}}`)
}

func awaitStuckMetric(t *testing.T, ns *kube.Namespace, cause string, want int) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		_, metrics := kube.HTTPGet(t.Context(), c, "http://"+addresses.Metrics+"/metrics")
		require.EqualValues(c, want, kube.SumOf(c, metrics, "podsteward_stuck_pods", `pod_namespace="`+ns.Name+`"`, `cause="`+cause+`"`))
	})
}

func TestPodWatchDegradesByTimeAloneAndRecovers(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "patient", ""))
	ns.Apply(kube.Manifest("PodWatch", "others", "stuckFor: 0s, selector: {matchLabels: {app: other}}"))
	ns.Apply(kube.Manifest("PodWatch", "web", "stuckFor: 4s, selector: {matchLabels: {app: web}}"))
	pod := newApp(t, ns, "Deployment", "web", ready).addPod(noImage)

	watch := ns.AwaitWatch("web", v1.ConditionDegraded, "ImageNotFound")
	degraded := meta.FindStatusCondition(watch.Status.Conditions, v1.ConditionDegraded)
	require.GreaterOrEqual(t, degraded.LastTransitionTime.Sub(pod.Object.GetCreationTimestamp().Time), 4*time.Second)
	require.Equal(t, []v1.StuckPod{{
		Name: pod.Object.GetName(), Container: "app", Owner: "Deployment/web", Cause: "ImageNotFound", Reason: "ErrImagePull", Message: "manifest unknown",
		Advice: "push app, or correct its name and tag in container app of Deployment/web", Since: pod.Object.GetCreationTimestamp(),
	}}, watch.Status.Pods)
	ns.AwaitWatch("web", v1.ConditionPodContainerWaitingDegraded, "ErrImagePull")
	ns.AwaitWatch("patient", v1.ConditionDegraded, v1.ReasonAsExpected)
	ns.AwaitWatch("others", v1.ConditionDegraded, v1.ReasonAsExpected)

	setStatus(t, pod, ready+", containerStatuses: null")
	require.Empty(t, ns.AwaitWatch("web", v1.ConditionDegraded, v1.ReasonAsExpected).Status.Pods)
	ns.AwaitWatch("web", v1.ConditionPodContainerWaitingDegraded, v1.ReasonAsExpected)
}

func TestFinerConditionsAndRules(t *testing.T) {
	startOperator(t, "--stuck-for=0s")
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "w", `stuckFor: 0s, rules: [{match: "port quota .* reached", cause: PortQuota, advice: Ask.}]`))
	unplaced, unwired := ns.Apply(podManifest("name: unplaced", "")), ns.Apply(podManifest("name: unwired", ""))
	setStatus(t, unplaced, `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/1 nodes are available: 1 Insufficient cpu."}]`)
	setStatus(t, unwired, creating)
	ns.AwaitWatch("w", v1.ConditionPodPendingDegraded, "Unschedulable")

	warn(ns, unwired, "FailedCreatePodSandBox", "failed to setup network for sandbox: port quota of 5 reached")
	status := ns.AwaitWatch("w", v1.ConditionPodNetworkingDegraded, "FailedCreatePodSandBox").Status
	require.Regexp(t, `^Pod unwired has had no network since .*Z: failed to setup network`, meta.FindStatusCondition(status.Conditions, v1.ConditionPodNetworkingDegraded).Message)
	require.Equal(t, []string{"PortQuota", "Ask."}, []string{status.Pods[1].Cause, status.Pods[1].Advice})
	awaitStuckMetric(t, ns, "PortQuota", 1)
}

func TestBadPodWatches(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	for spec, complaint := range map[string]string{
		`rules: [{match: "(", cause: A}]`:         "spec.rules[0].match",
		`rules: [{match: a, cause: "two words"}]`: "spec.rules[0].cause",
		`stuckFor: 1d`:          "such as 90s",
		`stuckFor: -1m`:         "such as 90s",
		`stuckFor: 9999999999h`: "spec.stuckFor",
		`selector: {matchExpressions: [{key: a, operator: Equals}]}`: "must be In or NotIn",
	} {
		require.ErrorContains(t, ns.TryApply(kube.Manifest("PodWatch", "w", spec)).Err, complaint, spec)
	}
	ns.Apply(kube.Manifest("PodWatch", "w", `selector: {matchLabels: {"a b": c}}`))
	ns.AwaitWatch("w", v1.ConditionDegraded, v1.ReasonInvalid)
}

func TestManyStuckPodsAreOneEventAndABoundedList(t *testing.T) {
	stop := startOperator(t, "--stuck-for=0s")
	ns := cluster.NewNamespace(t)
	a := newApp(t, ns, "Deployment", "web")
	const pods = v1.MaxStuckPods + 2
	for range pods {
		a.addPod(noImage)
	}
	awaitStuckMetric(t, ns, "ImageNotFound", pods)
	a.awaitEvent("PodStuck", "ImageNotFound: Pod ")
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	watch := ns.AwaitWatch("w", v1.ConditionDegraded, "ImageNotFound")
	require.EqualValues(t, pods, watch.Status.StuckPods)
	require.Len(t, watch.Status.Pods, v1.MaxStuckPods)
	// The first search for roots may have come before the last pod.
	kube.Eventually(t, func(t *assert.CollectT) {
		watch = ns.PodWatch(t, "w")
		require.Len(t, watch.Status.Roots, 1)
		require.EqualValues(t, pods, watch.Status.Roots[0].Affects[0].Pods)
	})

	// A new leader has nothing to add. The second PodWatch shows when it has looked.
	stop()
	ns.Apply(kube.Manifest("PodWatch", "x", ""))
	startOperator(t, "--stuck-for=0s")
	ns.AwaitWatch("x", v1.ConditionDegraded, v1.ReasonAsExpected)
	require.Equal(t, watch.ResourceVersion, ns.PodWatch(t, "w").ResourceVersion)
	cluster.Run(t, "kubectl", "delete", "--raw", "/api/v1/namespaces/"+ns.Name+"/pods")
	awaitStuckMetric(t, ns, "ImageNotFound", 0)
	require.Len(t, ns.Events(t, a.about(), "PodStuck"), 1)
}

func TestRefusedPodsAndMissedPresets(t *testing.T) {
	startOperator(t, "--repair=false")
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s, selector: {matchLabels: {app: web}}"))
	a := newApp(t, ns, "Deployment", "web")
	patch(t, a.owner, "spec: {replicas: 1}")
	warn(ns, a.owner, "FailedCreate", "Error creating: exceeded quota: team")
	require.Equal(t, "Deployment/web", ns.AwaitWatch("w", v1.ConditionDegraded, "PodCreationRefused").Status.Pods[0].Owner)
	patch(t, a.owner, "spec: {replicas: 0}")
	ns.AwaitWatch("w", v1.ConditionDegraded, v1.ReasonAsExpected)

	a.addPod(crashing)
	ns.AwaitWatch("w", v1.ConditionDegraded, "ApplicationCrash")
	ns.Preset("db", "selector: {}, "+envA)
	stuck := ns.AwaitWatch("w", v1.ConditionDegraded, "MissedInjection").Status.Pods[0]
	answer, err := why.Ask(t.Context(), why.Question{Scope: evidence.Scope{Reader: cluster, Namespace: ns.Name}, Clock: clock.RealClock{}, StuckFor: new(time.Duration(0))})
	require.NoError(t, err)
	require.Contains(t, stuck.Message, "lacks PodPreset db")
	require.Equal(t, stuck.Message, answer.Items[0].Message)
}

func TestWhyMakesDoWithWhatItMayRead(t *testing.T) {
	ns := cluster.NewNamespace(t)
	pod := newApp(t, ns, "StatefulSet", "web").addPod(creating)
	warn(ns, pod, "FailedMount", `MountVolume.SetUp failed for volume "certs" : secret "db" not found`)
	ns.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: look},
		rules: [{apiGroups: [""], resources: [pods], verbs: [list]}, {apiGroups: [events.k8s.io], resources: [events], verbs: [list]}]}`)
	grant(ns, "look", "tenant")
	kube.Eventually(t, func(c *assert.CollectT) {
		answer, err := why.Ask(t.Context(), why.Question{Scope: evidence.Scope{Reader: cluster.As(t, "tenant"), Namespace: ns.Name}, Clock: clock.RealClock{}, StuckFor: new(time.Duration(0))})
		require.NoError(c, err)
		require.Len(c, answer.Items, 1)
		require.Contains(c, answer.Items[0].Advice, "create Secret "+ns.Name+"/db, or fix volume certs")
		require.Contains(c, answer.Warnings, "you may not list PodWatches, so their rules are not applied")
	})
}
