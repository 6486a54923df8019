package rollout

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

const crashLoop = "CrashLoopBackOff"

func TestStagesPassOnHealthyPods(t *testing.T) {
	w := newWorld(t, 20, "")
	require.Equal(t, StageStarted, w.after(0))
	first := w.stage()
	require.Len(t, first, 2)
	w.requireWaits(time.Hour, v1.ReasonWaitingForPods, "or restart one of these: "+first[0].String())

	w.restart(first[0], "")
	w.requireWaits(soak-time.Second, v1.ReasonSoaking, "Stage 1 of 2 (10%, 2 workloads)")
	require.WithinDuration(t, w.now.Add(time.Second), w.Next, 0)
	require.Equal(t, StageStarted, w.after(time.Second))
	require.Len(t, w.stage(), 10)
	require.Equal(t, first, w.stage()[:2])
	// What has passed the first stage does not pass the second.
	w.requireWaits(time.Hour, v1.ReasonWaitingForPods, "a pod with the new content")

	w.restart(w.stage()[9], "")
	require.Equal(t, Completed, w.after(soak))
	require.Equal(t, w.preset.Hash, w.State.LastGoodRevision)
	require.Equal(t, &w.preset.Spec.Injection, w.State.LastGood)
	w.requireWaits(time.Hour, string(v1.PresetComplete), "All new pods")
}

func TestAFaultHaltsEvenAStageThatHasSoaked(t *testing.T) {
	w := newWorld(t, 20, "")
	w.after(0)
	w.restart(w.stage()[0], "")
	w.Fault = &v1.Root{Cause: "PresetBreaksPod", Message: "it crashes"}
	require.NoError(t, w.ask(Promote))
	require.Equal(t, Halted, w.after(soak))
	require.Equal(t, []string{w.preset.Hash}, w.State.Withdrawn)

	w.Fault = nil
	w.requireWaits(time.Hour, string(v1.PresetHalted), "for PresetBreaksPod: it crashes. New pods get the last good revision old.")
}

func TestFailingPodsHoldAStageUnlessTheyAreExcused(t *testing.T) {
	w := newWorld(t, 20, "")
	w.after(0)
	well, unwell := w.stage()[0], w.stage()[1]
	w.restart(well, "")
	w.restart(unwell, crashLoop)
	w.requireWaits(time.Hour, v1.ReasonWaitingForPods, "the new pods of "+unwell.String()+" to be healthy")
	w.Doubts = map[preset.Rank]Doubt{unwell.Rank: {Why: "it is unclear"}}
	w.requireWaits(time.Hour, v1.ReasonWaitingForPods, "They do not halt the rollout, since it is unclear")
	w.Doubts[unwell.Rank] = Doubt{Why: "their node is at fault", Unrelated: true}
	require.Equal(t, StageStarted, w.after(0))
}

func TestAWorkloadThatWasFailingBeforeIsRememberedAndProvesNothing(t *testing.T) {
	w := newWorld(t, 20, "")
	w.after(0)
	well, sick := w.stage()[0], w.stage()[1]
	w.addPod(sick.Ref, "p@old", crashLoop)
	w.after(0)
	w.restart(sick, crashLoop)
	w.requireWaits(time.Hour, v1.ReasonWaitingForPods, "one of these: "+well.String()+".")
	require.True(t, FailedBefore(&w.State, sick))
	w.restart(well, "")
	require.Equal(t, StageStarted, w.after(soak))
}

func TestACrashLoopThatIsReadyForAMomentWasFailingBefore(t *testing.T) {
	w := newWorld(t, 20, "")
	w.after(0)
	sick := w.stage()[1]
	w.addPod(sick.Ref, "p@old", betweenCrashes)
	w.after(time.Second)
	require.True(t, FailedBefore(&w.State, sick))
	w.after(time.Hour)
	require.False(t, FailedBefore(&w.State, sick), "it has been up for long since")
}

func TestAStageWaitsForRepairWhileThatGetsOn(t *testing.T) {
	w := newWorld(t, 20, "repair: {outdated: Always}")
	w.after(0)
	w.restart(w.stage()[0], "")
	w.requireWaits(soak, v1.ReasonWaitingForPods, "repair to restart "+w.stage()[1].String())
	require.Equal(t, StageStarted, w.after(repairPatience-soak))
}

func TestAStageWhoseWorkloadsHaveGoneGetsAnother(t *testing.T) {
	w := newWorld(t, 5, "")
	w.after(0)
	delete(w.Fleet, w.stage()[0].Ref)
	require.True(t, w.Fleet.Deserted(w.State.Share))
	w.DesertedSince = w.now
	w.requireWaits(desertedFor-time.Second, v1.ReasonWaitingForPods, "No workload of the stage has pods")
	w.after(time.Second)
	require.Len(t, w.stage(), 1)
}

func TestAShareIsRoundedDownAndNeverEmpty(t *testing.T) {
	for deployments := 1; deployments <= 40; deployments++ {
		w, share := newWorld(t, deployments, ""), v1.WorkloadShare{}
		for _, percent := range []int32{1, 10, 33, 99, 100} {
			share = w.Fleet.Widen(share, percent)
			require.Len(t, w.Fleet.In(share), max(1, deployments*int(percent)/100))
		}
	}
}

func TestTheFirstStageStartsWithAHealthyDeployment(t *testing.T) {
	w := newWorld(t, 1, "")
	for _, name := range []string{"a", "b", "c"} {
		w.addPod(corev1.ObjectReference{Kind: "Job", Name: name}, "p@old", "")
		w.addPod(corev1.ObjectReference{Kind: "StatefulSet", Name: name}, "p@old", "")
		w.addPod(corev1.ObjectReference{Kind: "Deployment", Name: name}, "p@old", crashLoop)
	}
	w.after(0)
	require.Len(t, w.stage(), 1)
	require.Equal(t, "Deployment/app-0 in shop", w.stage()[0].String())
}

func TestRequestsSteerOnceAndOnlyTheStateThatWasSeen(t *testing.T) {
	w := newWorld(t, 20, "")
	w.after(0)
	steer := func(verb Verb, want Outcome, stage int32) {
		t.Helper()
		before := w.State
		require.NoError(t, w.ask(verb))
		require.Equal(t, want, w.after(time.Second))
		require.True(t, Granted(verb, &before, &w.State))
		require.Empty(t, w.after(time.Second))
		require.Equal(t, stage, w.State.Stage)
	}
	steer(Promote, StageStarted, 2)
	steer(Abort, Aborted, 2)
	require.ErrorContains(t, w.ask(Abort), "aborted already")
	steer(Promote, StageStarted, 1)
	require.Empty(t, w.State.Withdrawn)

	w.restart(w.stage()[0], "")
	require.NoError(t, w.ask(Promote))
	late := w.Request
	w.Request = w.State.Request
	require.Equal(t, StageStarted, w.after(soak))
	w.Request = late
	require.Empty(t, w.after(0), "it was meant for the stage before")

	steer(Finish, Completed, 0)
	require.ErrorContains(t, w.ask(Abort), "apply the earlier content")
}

func TestTheFirstWorkloadJoinsAStageThatBeganWithNone(t *testing.T) {
	w := newWorld(t, 0, "")
	w.after(0)
	w.addPod(corev1.ObjectReference{Kind: "Deployment", Name: "late"}, "", "")
	require.True(t, w.Fleet.Deserted(w.State.Share))
	w.DesertedSince = w.now
	w.after(0)
	require.Len(t, w.stage(), 1)
}
