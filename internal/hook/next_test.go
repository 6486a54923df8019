package hook

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/podrun"
)

var (
	threeSteps = &v1.RolloutHook{Spec: v1.RolloutHookSpec{Pre: []v1.HookStep{hookStep("a")}, Mid: []v1.HookStep{hookStep("b")}, Post: []v1.HookStep{hookStep("c")}}}
	hookFound  = answer(Answer{To: ReadHook, Hook: threeSteps})
	noHook     = answer(Answer{To: ReadHook})
	crash      = podrun.Outcome{State: podrun.Failed, Ended: now, Reason: "ApplicationCrash", Message: "exit 1", Log: []string{"first", "last"}}
	crashed    = outcome(crash)
	refused    = outcome(podrun.Outcome{Reason: "PodCreationRefused", Message: "quota"})
)

func outcome(o podrun.Outcome) change { return answer(Answer{To: RunPod, Outcome: o}) }

func listed(pods ...corev1.Pod) change {
	return all(oldScaledDown, answer(Answer{To: ListPods, Pods: pods}))
}

func oldPod(terminating time.Duration) corev1.Pod {
	return corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "old", DeletionTimestamp: new(metav1.NewTime(now.Add(-terminating)))}}
}

func lastAttempt(w *world) { Step(w.run).Attempts = 1 }
func ignored(w *world)     { Step(w.run).OnFailure = v1.FailureIgnore }

func knownRefusal(w *world) {
	w.run.Status.Conditions = []metav1.Condition{{Type: v1.ConditionSucceeded, Reason: "PodCreationRefused"}}
}

func failedAgo(d time.Duration) change {
	return func(w *world) { LastTry(Step(w.run)).EndTime = new(metav1.NewTime(now.Add(-d))) }
}

// A position is a stored status.
type position func(change) *world

func at(phase v1.HookPhase, steps string, changes ...change) position {
	return func(seen change) *world { return newWorld(phase, steps, all(changes...), seen) }
}

var (
	created     = at("", "")
	beforePre   = at(v1.HookPre, "Pre/a:Pending")
	beforeMid   = at(v1.HookPre, "Pre/a:Succeeded Mid/b:Pending")
	beforePost  = at(v1.HookMid, "Mid/b:Succeeded Post/c:Pending")
	afterPost   = at(v1.HookPost, "Post/c:Succeeded", released)
	inPre       = at(v1.HookPre, "Pre/a:Running Post/c:Pending")
	inMid       = at(v1.HookMid, "Mid/b:Running")
	inPost      = at(v1.HookPost, "Post/c:Running", released)
	pausedInPre = at(v1.HookPre, "Pre/a:Running", failedAgo(time.Second))
	rollingOut  = at(v1.HookRollingOut, "Post/c:Pending", released)
	failedPre   = at(v1.HookFailed, "Pre/a:Failed")
	failedMid   = at(v1.HookFailed, "Mid/b:Failed")
	failedPost  = at(v1.HookFailed, "Post/c:Failed", released)
	aborted     = at(v1.HookAborted, "Pre/a:Stopped")
)

var transitions = []struct {
	from    State
	at      position
	when    string
	seen    change
	to      State
	action  Action
	reason  string
	events  string
	requeue time.Duration
}{
	{AwaitingHook, created, "the hook has not been read", nothing, AwaitingHook, ReadHook, "", "", 0},
	{AwaitingHook, created, "the hook is missing", noHook, AwaitingHook, Wait, "HookMissing", "RolloutHeld", 0},
	{AwaitingHook, created, "a rollback's hook is missing", all(rollback, noHook), BetweenSteps, Continue, "", "", 0},
	{AwaitingHook, at(v1.HookWaiting, ""), "the hook has come", hookFound, BetweenSteps, Continue, "", "", 0},

	{BetweenSteps, beforePre, "nothing is in the way", nothing, Running, RunPod, "Running", "HookStarted", 0},
	{BetweenSteps, beforePre, "an earlier hook pod is at work", earlierPod, BetweenSteps, Wait, "EarlierHook", "RolloutHeld", 0},
	{BetweenSteps, beforeMid, "the old revision is up", nothing, BetweenSteps, Wait, "OldPods", "", 0},
	{BetweenSteps, beforeMid, "the old revision is scaled down", oldScaledDown, BetweenSteps, ListPods, "", "", 0},
	{BetweenSteps, beforeMid, "an old pod terminates for ever", listed(oldPod(time.Hour)), BetweenSteps, Wait, "OldPods", "", time.Second},
	{BetweenSteps, beforeMid, "only other pods are left", listed(corev1.Pod{}), Running, RunPod, "Running", "HookStarted", 0},
	{BetweenSteps, beforeMid, "the old pod has finished", listed(corev1.Pod{ObjectMeta: oldPod(0).ObjectMeta, Status: corev1.PodStatus{Phase: corev1.PodFailed}}), Running, RunPod, "Running", "HookStarted", 0},
	{BetweenSteps, beforePost, "pre and mid have passed", nothing, RollingOut, Wait, "RollingOut", "", 0},
	{BetweenSteps, beforePost, "an earlier hook pod is at work before the release", earlierPod, BetweenSteps, Wait, "EarlierHook", "RolloutHeld", 0},
	{BetweenSteps, afterPost, "no step is left", complete, Succeeded, Wait, "Succeeded", "HooksSucceeded", 0},

	{RollingOut, rollingOut, "no pod can have been stuck for long", guardedSince(time.Second), RollingOut, Wait, "RollingOut", "", 59 * time.Second},
	{RollingOut, rollingOut, "one may have", guardedSince(time.Minute), RollingOut, Diagnose, "", "", 0},
	{RollingOut, rollingOut, "they are stuck by themselves", stuck(""), Failed, StopPods, "ImageMissing", "Warning/RolloutReverted", 0},
	{RollingOut, rollingOut, "they are stuck for another's fault", stuck("a doubt"), RollingOut, Wait, "RollingOut", "Warning/RolloutNotReverted", 0},
	{RollingOut, rollingOut, "they are stuck with nothing to go back to", all(stuck(""), noRevisions), RollingOut, Wait, "RollingOut", "Warning/RolloutNotReverted", 0},
	{Running, inPost, "the new pods are stuck by themselves", stuck(""), Failed, StopPods, "ImageMissing", "Warning/RolloutReverted", 0},
	{Running, inPre, "the pods are not released yet", stuck(""), Running, RunPod, "", "", 0},
	{BetweenSteps, afterPost, "a guarded pod has only just become ready", readyFor(time.Second, 0), RollingOut, Wait, "RollingOut", "", podrun.Poll},
	{BetweenSteps, afterPost, "it has stayed ready", readyFor(probation, 0), Succeeded, Wait, "Succeeded", "HooksSucceeded", 0},
	{BetweenSteps, afterPost, "it has stayed ready since a restart", readyFor(probation, 1), RollingOut, Wait, "RollingOut", "", podrun.Poll},

	{Running, inPre, "the pod has not been judged", nothing, Running, RunPod, "", "", 0},
	{Running, inPre, "the pod runs", outcome(podrun.Outcome{Next: now.Add(time.Minute)}), Running, Wait, "", "", time.Minute},
	{Running, inPre, "the pod is refused", refused, Running, Wait, "PodCreationRefused", "Warning/HookPodRefused", 0},
	{Running, inPre, "the pod is refused again", all(knownRefusal, refused), Running, Wait, "PodCreationRefused", "", 0},
	{Running, inPre, "the pod is no longer refused", all(knownRefusal, outcome(podrun.Outcome{})), Running, Wait, "Running", "", 0},
	{Running, inPre, "it passes", outcome(podrun.Outcome{State: podrun.Succeeded}), BetweenSteps, Continue, "", "HookSucceeded=Pre,succeeded", 0},
	{Running, inPre, "it passes with its sidecars up", outcome(podrun.Outcome{State: podrun.Succeeded, Pod: &corev1.Pod{}}), BetweenSteps, StopPods, "", "HookSucceeded=Pre,succeeded", 0},
	{Running, inPre, "it fails with attempts left", crashed, BackingOff, Continue, "Retrying", "Warning/HookAttemptFailed=Pre,retried", 0},
	{Running, inPre, "it is evicted", outcome(podrun.Outcome{State: podrun.Interrupted}), BackingOff, Continue, "Retrying", "Warning/HookAttemptFailed=Pre,retried", 0},
	{Running, inPre, "its failure is ignored", all(lastAttempt, ignored, crashed), BetweenSteps, Continue, "", "Warning/HookFailureIgnored=Pre,ignored", 0},
	{Running, inPre, "pre fails for good", all(lastAttempt, crashed), Failed, Continue, "ApplicationCrash", "Warning/HookFailed=Pre,failed", 0},
	{Running, inMid, "mid fails for good", all(lastAttempt, crashed), Reverting, Continue, "ApplicationCrash", "Warning/HookFailed=Mid,failed", 0},
	{Running, inPost, "post fails for good", all(lastAttempt, crashed), Failed, Continue, "ApplicationCrash", "Warning/HookFailed=Post,failed", 0},
	{Running, inPost, "post fails under revertOnPostFailure", all(revertsOnPost, lastAttempt, crashed), Reverting, Continue, "ApplicationCrash", "Warning/HookFailed=Post,failed", 0},

	{BackingOff, pausedInPre, "the pause lasts", nothing, BackingOff, Wait, "", "", time.Second},
	{BackingOff, pausedInPre, "the pause is over", failedAgo(2 * time.Second), Running, RunPod, "Running", "HookStarted", 0},
	{BackingOff, pausedInPre, "the last attempt's pod is at work", all(failedAgo(time.Hour), earlierPod), BackingOff, Wait, "EarlierHook", "RolloutHeld", 0},
	{BackingOff, inPost, "the rollout is no longer complete", failedAgo(time.Hour), RollingOut, Wait, "RollingOut", "", 0},

	{RollingOut, rollingOut, "it is under way", nothing, RollingOut, Wait, "RollingOut", "", 0},
	{RollingOut, rollingOut, "it is complete", all(complete, oldScaledDown), RollingOut, ListPods, "", "", 0},
	{RollingOut, rollingOut, "an old pod terminates", all(complete, listed(oldPod(time.Second))), BetweenSteps, Wait, "OldPods", "", time.Second},
	{RollingOut, rollingOut, "an old pod is abandoned", all(complete, listed(oldPod(time.Hour))), Running, RunPod, "Running", "HookStarted", 0},
	{RollingOut, at(v1.HookRollingOut, "Post/c:Running", failedAgo(0)), "it is complete again", complete, BackingOff, Wait, "OldPods", "", 0},
	{RollingOut, at(v1.HookRollingOut, "Pre/a:Succeeded"), "it is complete, with no post", complete, Succeeded, Wait, "Succeeded", "HooksSucceeded", 0},

	{Reverting, failedMid, "the old revision exists", nothing, Failed, Continue, "", "Warning/RolloutReverted", 0},
	{Reverting, failedMid, "the old revision has gone", all(noRevisions, noHook), Reverting, Wait, "", "", 0},
	{Reverting, failedMid, "another template came first", anotherTemplate, Reverting, Wait, "", "", 0},
	{Failed, failedMid, "the revert is recorded", restoring, Failed, Revert, "", "", 0},
	{Failed, failedPost, "the failed revision could still grow", all(restoring, scaledUp, noHook), Failed, Wait, "", "", 0},
	{Failed, failedMid, "the old template is back", all(restoring, answer(Answer{To: Revert})), Failed, Wait, "", "", 0},
	{Failed, failedMid, "the reverted template is applied again", reverted, Failed, ReadHook, "", "", 0},
	{Failed, failedPre, "another template comes", anotherTemplate, Failed, Wait, "", "", 0},
	{Succeeded, at(v1.HookSucceeded, ""), "another template comes", anotherTemplate, Succeeded, Wait, "", "", 0},
	{Aborted, aborted, "nothing is asked", nothing, Aborted, Wait, "", "", 0},
	{Superseded, at(v1.HookSuperseded, "Pre/a:Stopped"), "a skip is asked", all(notChosen, asked(Skip)), Superseded, Wait, "", "", 0},

	// The edges that leave many states.
	{Running, inPre, "it is skipped", asked(Skip), BetweenSteps, StopPods, "Skipped", "HookSkipped", 0},
	{BackingOff, pausedInPre, "it is skipped", asked(Skip), BetweenSteps, StopPods, "Skipped", "HookSkipped", 0},
	{Failed, failedMid, "it is skipped", all(reverted, asked(Skip)), BetweenSteps, StopPods, "Skipped", "HookSkipped", 0},
	{Aborted, aborted, "it is skipped", asked(Skip), BetweenSteps, StopPods, "Skipped", "HookSkipped", 0},
	{AwaitingHook, created, "it is aborted", asked(Abort), Aborted, Wait, "Aborted", "HooksAborted", 0},
	{Running, inPre, "it is aborted and undone", all(anotherTemplate, asked(Abort)), Aborted, Wait, "Aborted", "HooksAborted", 0},
	{Failed, failedPost, "it is aborted", asked(Abort), Aborted, Wait, "Aborted", "HooksAborted", 0},
	{AwaitingHook, created, "another template comes", anotherTemplate, Superseded, Wait, "Superseded", "HooksSuperseded", 0},
	{Running, inPre, "another template comes", anotherTemplate, Superseded, Wait, "Superseded", "HooksSuperseded", 0},
	{RollingOut, rollingOut, "the workload opts out", notChosen, Superseded, Wait, "Superseded", "HooksSuperseded", 0},
	{Failed, failedPre, "it is released by hand", all(notChosen, scaledUp), Superseded, Continue, "Superseded", "HooksSuperseded", 0},
	{Aborted, aborted, "it is released by hand", all(notChosen, scaledUp), Superseded, Continue, "Superseded", "HooksSuperseded", 0},
}

func (w *world) next() Decision {
	d := Next(w.run, w.Rollout, now)
	w.run.Status = d.Status
	return d
}

func TestTransitions(t *testing.T) {
	for _, row := range transitions {
		t.Run(string(row.from)+" when "+row.when, func(t *testing.T) {
			w := row.at(row.seen)
			require.Equal(t, row.from, StateOf(w.run))
			before := w.run.DeepCopy()
			Next(w.run, w.Rollout, now)
			require.Equal(t, before, w.run, "Next changed its argument")

			d := w.next()
			var events []string
			for _, e := range d.Events {
				events = append(events, strings.Trim(fmt.Sprintf("%s/%s=%s,%s", e.Type, e.Reason, e.Stage, e.Outcome), "/=,"))
			}
			assert.Equal(t, row.to, StateOf(w.run))
			assert.Equal(t, row.action, d.Action)
			assert.Equal(t, row.reason, Condition(w.run).Reason)
			assert.Equal(t, row.events, strings.Join(events, " "))
			assert.Equal(t, row.requeue, max(d.RequeueAt.Sub(now), 0))
			assert.Equal(t, w.Choice.Run == nil, w.run.Status.Overtaken)
		})
	}
}

func TestTheManualDrawsTheTablesEdges(t *testing.T) {
	manual, err := os.ReadFile("../../docs/hooks.md")
	require.NoError(t, err)
	drawn, tested := sets.New[string](), sets.New[string]()
	drawn.Insert(regexp.MustCompile(`\w+ --> \w+`).FindAllString(string(manual), -1)...)
	for _, row := range transitions {
		if row.from != row.to && row.to != Aborted && row.to != Superseded && row.reason != "Skipped" {
			tested.Insert(fmt.Sprint(row.from, " --> ", row.to))
		}
	}
	assert.Equal(t, sets.List(tested), sets.List(drawn))
}

func TestWhichStepsARunGets(t *testing.T) {
	retries := func(phase v1.HookPhase, steps string, changes ...change) change {
		return func(w *world) {
			earlier := newWorld(phase, steps, changes...).run
			earlier.Name, w.run.Spec.RetryOf, w.Runs = "earlier", "earlier", append(w.Runs, earlier)
		}
	}
	for name, c := range map[string]struct {
		seen     change
		steps    string
		released bool
	}{
		"all under Recreate":                {nothing, "Pre/a:Pending Mid/b:Pending Post/c:Pending", false},
		"no mid otherwise":                  {func(w *world) { w.facts.Recreates = false }, "Pre/a:Pending Mid/b:Skipped Post/c:Pending", false},
		"none in a rollback":                {rollback, "", false},
		"a retry keeps what passed":         {retries(v1.HookFailed, "Pre/a:Ignored Mid/b:Failed"), "Pre/a:Ignored Mid/b:Pending Post/c:Pending", false},
		"a retry of post is not held again": {retries(v1.HookFailed, "Post/c:Failed", released), "Pre/a:Skipped Mid/b:Skipped Post/c:Pending", true},
		"but it is after a revert":          {retries(v1.HookFailed, "Post/c:Failed", released, reverted), "Pre/a:Pending Mid/b:Pending Post/c:Pending", false},
	} {
		status := created(all(hookFound, c.seen)).next().Status
		assert.Equal(t, c.steps, stepsOf(status), name)
		assert.Equal(t, c.released, status.Released, name)
	}
}

func TestAFailureIsReportedWithItsLastLogLineAndOnlyTheLastLogIsKept(t *testing.T) {
	w := inPre(crashed)
	assert.Equal(t, "The pre hook a failed: ApplicationCrash: exit 1; its log ends: last", w.next().Events[0].Note)
	failedAgo(time.Hour)(w)
	require.Equal(t, RunPod, w.next().Action)
	outcome(podrun.Outcome{State: podrun.Failed, Reason: v1.ReasonTimedOut, Log: []string{"slow"}})(w)
	tries := w.next().Status.Steps[0].Tries
	assert.Equal(t, [][]string{nil, {"slow"}}, [][]string{tries[0].Log, tries[1].Log})
	assert.Contains(t, tries[1].Advice, "raise the step's timeout")
}

func TestARequestIsGoodForOneTime(t *testing.T) {
	for verb, state := range map[Verb]string{Skip: "Pre/a:Skipped Post/c:Pending", Abort: "Pre/a:Stopped Post/c:Pending"} {
		w := inPre(asked(verb))
		assert.Equal(t, state, stepsOf(w.next().Status))
		assert.NotNil(t, w.run.Status.Steps[0].Tries[0].EndTime)
		assert.False(t, Requested(verb, w.Workload, w.run))
	}
}

func TestAHoldIsReportedUnderAKeyForWhatHoldsIt(t *testing.T) {
	key := func(pod string) string { return beforePre(func(w *world) { w.EarlierPod = pod }).next().Events[0].Key }
	assert.NotEmpty(t, key("a"))
	assert.NotEqual(t, key("a"), key("b"))
}

func TestThePauseDoublesUpToAMinute(t *testing.T) {
	for attempts, pause := range map[int]time.Duration{1: 2 * time.Second, 2: 4 * time.Second, 5: 32 * time.Second, 6: time.Minute, 19: time.Minute} {
		step := &v1.StepRun{Tries: slices.Repeat([]v1.StepTry{{EndTime: new(metav1.NewTime(now))}}, attempts)}
		assert.Equal(t, now.Add(pause), nextAttempt(step))
	}
}
