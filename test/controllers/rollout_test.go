package controllers

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func TestWorkloadsAreRolledOutOnceAndFewAtATime(t *testing.T) {
	stop := startRepair(t, "--repair-concurrent-rollouts=1")
	ns := cluster.NewNamespace(t)
	apps := []*app{newApp(t, ns, "Deployment", "a", ready, ready), newApp(t, ns, "StatefulSet", "b", ready), newApp(t, ns, "DaemonSet", "c", ready)}
	ns.Preset("p", always+envA)

	for i, a := range apps {
		a.awaitEvent("RepairRolledOut", "missed PodPreset p")
		stop()
		stop = startRepair(t, "--repair-concurrent-rollouts=1")
		awaitRepairPass(t)
		for _, waiting := range apps[i+1:] {
			waiting.awaitEvent("RepairDelayed", "at most 1 are under way at once")
			require.Empty(t, waiting.rolloutToken(t))
		}
		a.completeRollout()
	}
	ns.AwaitCounts("p", v1.PodCounts{Current: 4})

	// Policies are not content, so changing them outdates nothing.
	ns.Preset("p", always+"priority: 1, "+envA)
	awaitRepairPass(t)
	for _, a := range apps {
		require.Len(t, ns.Events(t, a.about(), "RepairRolledOut"), 1)
		require.Empty(t, slices.Concat(ns.Events(t, a.about(), "RepairEvicted"), ns.Events(t, a.about(), "RepairDeleted")))
	}
}

func TestCorrectedPresetOvertakesTheRolloutThatItBroke(t *testing.T) {
	startRepair(t, "--repair-concurrent-rollouts=1")
	ns := cluster.NewNamespace(t)
	ns.Preset("p", always+envA)
	a := newApp(t, ns, "Deployment", "web", ready)
	ns.AwaitCounts("p", v1.PodCounts{Current: 1})

	ns.Preset("p", always+`env: [{name: A, value: broken}]`)
	a.awaitEvent("RepairRolledOut", "has an earlier version of PodPreset p")
	broken := a.rolloutToken(t)
	stuck := a.addPod(crashing)
	setStatus(t, a.top, "replicas: 2")
	awaitRepairPass(t)
	require.Len(t, a.pods(), 2)

	ns.Preset("p", always+`env: [{name: A, value: corrected}]`)
	a.awaitEvent("RepairRolledOut", stuck.Object.GetName())
	require.NotEqual(t, broken, a.rolloutToken(t))
}

func TestAnnotationThatIsTakenBackStartsNoTugOfWar(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	a := newApp(t, ns, "Deployment", "web", ready)
	ns.Preset("p", always+envA)
	a.awaitEvent("RepairRolledOut", "missed PodPreset p")

	patch(t, a.top, "spec: {template: {metadata: {annotations: null}}}")
	completeStatus(t, a.top, 1)
	a.awaitEvent("RepairEvicted", "missed PodPreset p")
	require.Empty(t, a.rolloutToken(t))
}

func TestWorkloadsThatAreBusyOrManualAreNotRolledOut(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	paused, updating := newApp(t, ns, "Deployment", "paused", ready), newApp(t, ns, "Deployment", "updating", ready, crashing)
	patch(t, paused.top, "spec: {paused: true}")
	setStatus(t, updating.top, "updatedReplicas: 1")
	manual := newApp(t, ns, "StatefulSet", "manual", ready)
	patch(t, manual.top, "spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}")
	completeStatus(t, manual.top, 1)
	ns.Preset("p", always+envA)

	paused.awaitEvent("RepairRefused", "its Deployment is paused")
	updating.awaitEvent("RepairDeleted", "CrashLoopBackOff")
	updating.awaitEvent("RepairRefused", "its workload is being rolled out already")
	manual.awaitEvent("RepairEvicted", "missed PodPreset p")
	for _, a := range []*app{paused, updating, manual} {
		require.Empty(t, a.rolloutToken(t))
	}
	ns.AwaitCounts("p", v1.PodCounts{Missed: 2})
}

func TestRolloutThatCannotCompleteDoesNotStopOtherRepairs(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	a := newApp(t, ns, "Deployment", "web", crashing)
	ns.Preset("first", always+envA)
	a.awaitEvent("RepairRolledOut", "missed PodPreset first")

	ns.Preset("second", "selector: {}, env: [{name: B}]")
	a.awaitEvent("RepairDeleted", "missed PodPreset second")
}

func TestARolloutKeepsItsSlotUntilItHasSettled(t *testing.T) {
	startRepair(t, "--repair-concurrent-rollouts=1", "--repair-settle-for=1h")
	ns := cluster.NewNamespace(t)
	a, b := newApp(t, ns, "Deployment", "a", ready), newApp(t, ns, "Deployment", "b", ready)
	ns.Preset("p", "selector: {}, repair: {missed: Always}, "+envA)
	a.awaitEvent("RepairRolledOut", "")
	a.completeRollout()
	awaitRepairPass(t)
	require.Empty(t, b.rolloutToken(t))
}

func TestAPodThatABadVersionBrokeIsPointedOut(t *testing.T) {
	startRepair(t)
	ns := cluster.NewNamespace(t)
	a := newApp(t, ns, "StatefulSet", "a", ready)
	ns.Preset("p", "selector: {}, repair: {missed: Always}, env: [{name: A, value: bad}]")
	a.awaitEvent("RepairRolledOut", "")
	a.addPod(crashing)
	ns.Preset("p", "selector: {}, repair: {missed: Always}, "+envA)
	a.awaitEvent("RepairDelayed", "repair.outdated is Never")
	require.Len(t, a.pods(), 2)
}
