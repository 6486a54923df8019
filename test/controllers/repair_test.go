package controllers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

const always = `selector: {}, repair: {missed: Always, outdated: Always}, `

func TestFailingPodsAreDeletedAndHealthyOnesReported(t *testing.T) {
	startRepair(t, "--repair-failing-after=3s")
	ns := cluster.NewNamespace(t)
	healthy := newApp(t, ns, "Deployment", "healthy", ready, succeeded)
	failing := map[string]*app{
		"failing with CrashLoopBackOff": newApp(t, ns, "Deployment", "crashing", crashing),
		"stuck in init":                 newApp(t, ns, "StatefulSet", "init", inInit),
		"unready for over 3s":           newApp(t, ns, "DaemonSet", "unready", unready),
	}
	// With all replicas down, this would refuse every eviction.
	ns.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {selector: {}, maxUnavailable: 0}}`)
	ns.Preset("p", "selector: {}, annotations: {only: metadata}")

	for trouble, a := range failing {
		a.awaitEvent("RepairDeleted", "which missed PodPreset p and is "+trouble)
		require.Empty(t, a.pods())
	}
	ns.AwaitCounts("p", v1.PodCounts{Missed: 1})
	require.Len(t, healthy.pods(), 2)
	_, metrics := kube.HTTPGet(t.Context(), t, "http://"+addresses.Metrics+"/metrics")
	require.Equal(t, 1.0, kube.SumOf(t, metrics, "podsteward_preset_pods", `preset_namespace="`+ns.Name, `state="missed"`))
	require.GreaterOrEqual(t, kube.SumOf(t, metrics, "podsteward_repairs_total", `outcome="deleted"`), 3.0)
}

func TestFailingPodsThatAreNotDueAreLeftAlone(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	for name, variant := range map[string][2]string{
		"opted-out":   {`annotations: {podsteward.io/exclude: "true"}, `, ""},
		"conflicting": {"", "env: [{name: A, value: own}]"},
		"has-it-all":  {"", envA},
	} {
		owner := ns.Apply(workloadManifest("ReplicaSet", name, ""))
		setStatus(t, ns.Apply(podManifest(variant[0]+"labels: {app: early}, "+ownedBy(owner), variant[1])), crashing)
	}
	never := newApp(t, ns, "ReplicaSet", "never", crashing)
	ns.Preset("early", `selector: {matchLabels: {app: early}}, repair: {missed: Always}, `+envA)
	ns.Preset("never", `selector: {matchLabels: {app: never}}, repair: {missed: Never}, `+envA)
	ns.Preset("sidecar", `selector: {matchLabels: {app: injected}}, repair: {missed: Always}, sidecars: [{name: s, image: s}]`)
	injected := newApp(t, ns, "ReplicaSet", "injected", crashing)
	ns.AwaitCounts("sidecar", v1.PodCounts{Current: 1})
	ns.Preset("sidecar", `selector: {matchLabels: {app: injected}}, repair: {missed: Always}, sidecars: [{name: s, image: newer}]`)

	ns.AwaitCounts("early", v1.PodCounts{Current: 1, Conflicting: 1})
	ns.AwaitCounts("sidecar", v1.PodCounts{Outdated: 1})
	awaitRepairPass(t)
	require.Len(t, ns.Pods(t, "early"), 3)
	require.Len(t, never.pods(), 1)
	require.Len(t, injected.pods(), 1)
}

func TestPodsThatMightNotComeBackAreRefused(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	orphan := func(owner string) {
		setStatus(t, ns.Apply(podManifest("labels: {app: orphan}, ownerReferences: [{controller: true, "+owner+"}]", "")), crashing)
	}
	orphan(`apiVersion: podsteward.io/v1, kind: HookRun, name: hook, uid: "1"`)
	orphan(`apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: "2"`)
	shrinking := newApp(t, ns, "ReplicaSet", "shrinking", crashing)
	patch(t, shrinking.top, "spec: {replicas: 0}")
	misscheduled := newApp(t, ns, "DaemonSet", "misscheduled", crashing)
	setStatus(t, misscheduled.top, "numberMisscheduled: 1")
	// The pod has no conflict, but the template has changed since.
	changed := newApp(t, ns, "ReplicaSet", "changed", crashing)
	patch(t, changed.top, `spec: {template: {spec: {containers: [{name: app, image: app, env: [{name: A, value: own}]}]}}}`)
	optedOut := newApp(t, ns, "ReplicaSet", "opted-out", crashing)
	patch(t, optedOut.top, `spec: {template: {metadata: {annotations: {podsteward.io/exclude: "true"}}}}`)
	refused := newApp(t, ns, "ReplicaSet", "refused", crashing)
	patch(t, refused.top, `spec: {template: {spec: {serviceAccountName: absent}}}`)
	ns.Preset("p", always+envA)

	ns.AwaitEvent("HookRun/hook", "RepairRefused", "it is not known that HookRun/hook would recreate it")
	ns.AwaitEvent("ReplicaSet/gone", "RepairRefused", "its owner ReplicaSet/gone is unknown: it does not exist")
	shrinking.awaitEvent("RepairRefused", "it is scaling down")
	misscheduled.awaitEvent("RepairRefused", "it has pods on nodes where it would not start them again")
	changed.awaitEvent("RepairRefused", "in its replacement, PodPreset p conflicts with the pod on spec.containers[app].env[A]")
	optedOut.awaitEvent("RepairRefused", "PodPreset p would not select its replacement")
	refused.awaitEvent("RepairRefused", `a dry run of its replacement was refused`)
	awaitRepairPass(t)
	ns.AwaitCounts("p", v1.PodCounts{Missed: 7})
	require.Len(t, ns.Events(t, refused.about(), "RepairRefused"), 1, "a refusal is reported once")
}

func TestJobPodsOnlyIfThePresetAsks(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	for name, limit := range map[string]string{"retries": "3", "once": "0"} {
		job := ns.Apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: ` + name + `}, spec: {backoffLimit: ` + limit + `,
			template: {spec: {restartPolicy: OnFailure, containers: [{name: app, image: app}]}}}}`)
		setStatus(t, job, "active: 1")
		setStatus(t, ns.Apply(podManifest("labels: {app: "+name+"}, "+ownedBy(job), "")), crashing)
	}
	ns.Preset("p", "selector: {}, "+envA)
	ns.AwaitEvent("Job/retries", "RepairRefused", "the preset does not set repair.jobs")
	require.Len(t, ns.Pods(t, "retries"), 1)

	ns.Preset("p", "selector: {}, repair: {jobs: true}, "+envA)
	ns.AwaitEvent("Job/retries", "RepairDeleted", "missed PodPreset p")
	ns.AwaitEvent("Job/once", "RepairRefused", "its backoffLimit is used up")
	require.Len(t, ns.Pods(t, "once"), 1)
}

func TestReadyPodsAreEvictedOneAtATimeWithinTheirBudget(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	a := newApp(t, ns, "ReplicaSet", "web", ready, ready)
	budget := ns.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {}, maxUnavailable: 1}}`)
	allow := func(n string) {
		setStatus(t, budget, "observedGeneration: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2, disruptionsAllowed: "+n)
	}
	allow("0")
	ns.Preset("p", always+envA)
	a.awaitEvent("RepairRefused", "a PodDisruptionBudget does not allow its eviction now")
	require.Len(t, a.pods(), 2)

	allow("9")
	a.awaitEvent("RepairEvicted", "missed PodPreset p")
	a.awaitEvent("RepairDelayed", "waits to see that the last pod's replacement is injected")
	replacement := a.addPod(unready)
	a.awaitEvent("RepairDelayed", "only while all the workload's pods are ready")
	ns.AwaitCounts("p", v1.PodCounts{Current: 1, Missed: 1})

	setStatus(t, replacement, ready)
	ns.AwaitCounts("p", v1.PodCounts{Current: 1})
	require.Empty(t, ns.Events(t, a.about(), "RepairDeleted"))
}

func TestBrokenWebhookCausesNoRemoval(t *testing.T) {
	stop := startRepair(t)
	ns := cluster.NewNamespace(t)
	ns.Preset("p", always+envA)
	stop()
	failing, healthy := newApp(t, ns, "ReplicaSet", "failing", crashing), newApp(t, ns, "Deployment", "healthy", ready)

	// The API server goes on calling an address at which this operator does not listen.
	other, err := kube.FreeAddresses()
	require.NoError(t, err)
	runOperator(t, "--webhook-bind-address="+other.Webhook)
	for _, a := range []*app{failing, healthy} {
		a.awaitEvent("RepairRefused", "a dry run of its replacement did not get PodPreset p either")
		require.Len(t, a.pods(), 1)
		require.Empty(t, a.rolloutToken(t))
	}
}

func TestRepairHaltsWhenAReplacementMissesToo(t *testing.T) {
	stop := startRepair(t)
	ns := cluster.NewNamespace(t)
	a := newApp(t, ns, "Deployment", "web", crashing, crashing)
	ns.Preset("p", "selector: {}, "+envA)
	a.awaitPods(1)

	stop()
	missed := a.addPod(crashing)
	startRepair(t)
	message := "the replacement pod " + missed.Object.GetName() + " lacks PodPreset p too"
	a.awaitEvent("RepairHalted", message)
	require.Contains(t, ns.AwaitCondition("p", v1.ConditionRepairHalted, v1.ReasonReplacementMissed).Message, "Deployment/web in "+ns.Name+": "+message)
	awaitRepairPass(t)
	require.Len(t, a.pods(), 2)

	require.NoError(t, cluster.Delete(t.Context(), missed.Object))
	a.addPod(ready)
	ns.AwaitCondition("p", v1.ConditionRepairHalted, v1.ReasonNotHalted)
	ns.AwaitCounts("p", v1.PodCounts{Current: 1})
}

func TestRateLimitsSurviveAChangeOfLeader(t *testing.T) {
	limits := []string{"--repair-pods-per-minute=2", "--repair-owner-interval=1h"}
	stop := startRepair(t, limits...)
	ns := cluster.NewNamespace(t)
	a, b, c := newApp(t, ns, "ReplicaSet", "a", crashing, crashing), newApp(t, ns, "ReplicaSet", "b", crashing), newApp(t, ns, "ReplicaSet", "c", crashing)
	left := func() int { return len(a.pods()) + len(b.pods()) + len(c.pods()) }
	ns.Preset("p", "selector: {}, "+envA)
	c.awaitEvent("RepairDelayed", "at most 2 pods a minute")
	require.Equal(t, 2, left())

	stop()
	stop = startRepair(t, limits...)
	kube.Eventually(t, func(t *assert.CollectT) { require.Len(t, ns.Events(t, c.about(), "RepairDelayed"), 2) })
	require.Equal(t, 2, left())

	// With room in the cluster, the workload that has just lost a pod must still wait.
	a.addPod(ready)
	stop()
	startRepair(t, "--repair-owner-interval=1h")
	c.awaitPods(0)
	awaitRepairPass(t)
	require.Len(t, a.pods(), 2)
}

func TestDryRunOnlyReports(t *testing.T) {
	startRepair(t, "--repair-dry-run")
	ns := cluster.NewNamespace(t)
	apps := map[string]*app{
		"Would delete pod":              newApp(t, ns, "ReplicaSet", "failing", crashing),
		"Would evict pod":               newApp(t, ns, "ReplicaSet", "healthy", ready),
		"Would start a rollout for pod": newApp(t, ns, "Deployment", "rolling", ready),
	}
	ns.Preset("p", always+envA)
	for message, a := range apps {
		a.awaitEvent("RepairDryRun", message)
		require.Empty(t, a.rolloutToken(t))
	}
	awaitRepairPass(t)
	ns.AwaitCounts("p", v1.PodCounts{Missed: 3})
}

func TestOperatorsRightsAreFenced(t *testing.T) {
	ns := cluster.NewNamespace(t)
	operator := cluster.As(t, kube.Operator).In(t, ns.Name)
	deployment := ns.Apply(workloadManifest("Deployment", "web", ""))

	kube.Eventually(t, func(t *assert.CollectT) {
		require.ErrorContains(t, operator.TryApply(podManifest("", "")).Err, "only in a dry run")
	})
	require.ErrorContains(t, operator.Patch(t.Context(), deployment.Object, mergePatch(t, `spec: {template: {spec: {hostPID: true}}}`)),
		"may not change the spec")
	for _, args := range []string{"get secrets --namespace=" + ns.Name, "list secrets --namespace=podsteward", "create pods/exec --namespace=" + ns.Name} {
		answer, _ := cluster.Try("kubectl", strings.Fields("auth can-i --as="+kube.Operator+" "+strings.Replace(args, "/", " --subresource=", 1))...)
		require.Equal(t, "no\n", answer, args)
	}
}

func TestAPresetThatWasChangedUnseenRemovesNoPod(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	spared, witness := newApp(t, ns, "ReplicaSet", "spared", ready), newApp(t, ns, "ReplicaSet", "witness", ready)
	for _, a := range []*app{spared, witness} {
		ns.Preset(a.name, "selector: {matchLabels: {app: "+a.name+"}}, "+envA)
		ns.AwaitCounts(a.name, v1.PodCounts{Missed: 1})
	}
	stallWatch(t, "podpresets")
	ns.Apply(kube.PresetManifest("spared", "selector: {matchLabels: {app: spared}}, repair: {missed: Never}, "+envA))
	// Repair takes workloads in order of name.
	for _, a := range []*app{spared, witness} {
		require.NoError(t, cluster.Status().Patch(t.Context(), &a.pods()[0], mergePatch(t, "status: {conditions: null, "+crashing+"}")))
	}
	witness.awaitEvent("RepairDeleted", "")
	require.Len(t, spared.pods(), 1)
}
