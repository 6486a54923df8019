package hook

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/podrun"
)

// A simulation takes a rollout through random verdicts, requests and crashes of the operator.
type simulation struct {
	*world
	t      *testing.T
	random *rand.Rand
	hook   *v1.RolloutHook
	now    time.Time
	// pods has the verdict of each that was created, and passed the steps whose success was stored.
	pods   map[string]podrun.State
	passed sets.Set[string]
}

// reconcile does what the controller does, but forgets all that it has not stored when it crashes. It returns the Events
// that have no key.
func (s *simulation) reconcile(mayCrash bool) (events []Event) {
	s.Choice = s.Choose()
	if s.Choice.Create {
		run := s.NewRun(s.Choice.Run)
		run.UID, run.Spec.Previous = types.UID(run.Name), "web-old"
		s.Choice, s.Runs = Choice{Run: run}, slices.Insert(s.Runs, 0, run)
	}
	for _, run := range slices.Backward(s.Runs) {
		stored := run.Status.DeepCopy()
		for turns, action := 0, Continue; action != Wait; turns++ {
			require.Less(s.t, turns, 100, "Next never waits")
			if mayCrash && s.random.IntN(10) == 0 {
				run.Status, s.Answer = *stored, Answer{}
				return events
			}
			d := Next(run, s.Rollout, s.now)
			run.Status, action, s.Answer = d.Status, d.Action, Answer{To: d.Action, Hook: s.hook}
			if d.MustStore() {
				stored = d.Status.DeepCopy()
				events = append(events, slices.DeleteFunc(d.Events, func(e Event) bool { return e.Key != "" })...)
				s.notePassed(stored)
			}
			if action == RunPod {
				s.runPod(run, stored)
			}
		}
	}
	if run := s.Choice.Run; run != nil {
		s.release(run)
	}
	return events
}

func (s *simulation) notePassed(stored *v1.HookRunStatus) {
	for _, step := range stored.Steps {
		if step.State == v1.StepSucceeded {
			s.passed.Insert(step.Name)
		}
	}
}

func (s *simulation) runPod(run *v1.HookRun, stored *v1.HookRunStatus) {
	step := Step(run)
	pod := LastTry(step).Pod
	if _, exists := s.pods[pod]; !exists {
		require.Equal(s.t, LastTry(step), LastTry(Step(&v1.HookRun{Status: *stored})), "the attempt was not stored")
		require.False(s.t, s.passed.Has(step.Name), "a step that had passed ran again")
		require.LessOrEqual(s.t, len(step.Tries), int(step.Attempts))
		require.Empty(s.t, s.EarlierPod, "two hook pods overlap")
		require.True(s.t, step.Stage == v1.HookPre || s.facts.OldScaledDown, "it ran beside the old pods")
		require.True(s.t, step.Stage != v1.HookPost || s.facts.Complete, "post ran before the rollout was complete")
		s.pods[pod] = podrun.Running
	}
	s.Answer.Outcome = podrun.Outcome{State: s.pods[pod], Ended: s.now, Reason: "Some"}
}

func (s *simulation) release(run *v1.HookRun) {
	permit := s.Permit()
	for _, step := range run.Status.Steps {
		require.False(s.t, permit.StopOld && step.Stage == v1.HookPre && !through(step), "the old pods stop before pre has passed")
		require.False(s.t, permit.StartNew && step.Stage != v1.HookPost && !through(step), "released before pre and mid have passed")
	}
	require.False(s.t, (permit.StartNew || permit.StopOld) && run.Status.Hook == "", "released before the hook was read")
}

// change lets one thing happen.
func (s *simulation) change() {
	switch s.random.IntN(6) {
	case 0:
		s.now, s.hook = s.now.Add(time.Minute), threeSteps
	case 1, 2:
		for _, pod := range slices.Sorted(maps.Keys(s.pods)) {
			s.pods[pod] = cmp.Or(s.pods[pod], podrun.State(1+s.random.IntN(3)))
		}
	case 3:
		s.facts.OldScaledDown, s.facts.Complete = s.Permit().StopOld, s.Permit().StartNew
	case 4:
		s.EarlierPod = []string{"", "", "", "earlier"}[s.random.IntN(4)]
	default:
		if steering, err := s.Steer(s.Latest(), []Verb{Retry, Retry, Retry, Skip, Abort}[s.random.IntN(5)], ""); err == nil {
			maps.Copy(s.Annotations, steering.Annotations)
		}
	}
}

func TestRandomRolloutsAreSafeAndAnUnchangedWorldChangesNothing(t *testing.T) {
	reached := sets.New[State]()
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It is meant to repeat.
			s := &simulation{world: newWorld("", ""), t: t, random: random, now: now, pods: map[string]podrun.State{}, passed: sets.New[string]()}
			s.facts.Recreates = seed%3 > 0
			if seed%2 == 0 {
				s.revisions = []string{"web-new"}
			}
			for range 60 {
				s.reconcile(true)
				s.reconcile(false)
				settled, runs := s.Latest().DeepCopy(), len(s.Runs)
				require.Empty(t, s.reconcile(false))
				require.Equal(t, settled, s.Latest())
				require.Len(t, s.Runs, runs)
				reached.Insert(StateOf(settled))
				s.change()
			}
		})
	}
	assert.ElementsMatch(t, []State{AwaitingHook, BetweenSteps, Running, BackingOff, RollingOut, Reverting, Succeeded, Failed, Aborted}, sets.List(reached))
}
