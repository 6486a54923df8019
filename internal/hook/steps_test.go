package hook

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// settle calls Next until it waits, with one answer to every read, and returns all actions.
func (w *world) settle(at time.Time, a Answer) (actions []Action) {
	for w.Answer = (Answer{}); ; {
		d := Next(w.run, w.Rollout, at)
		a.To = d.Action
		w.run.Status, w.Answer, actions = d.Status, a, append(actions, d.Action)
		if d.Action == Wait {
			return actions
		}
	}
}

// atStep returns a world that has just started its one pre step.
func atStep(step v1.HookStep, a Answer) (*world, []Action) {
	w := newWorld(v1.HookPre, "Pre/a:Pending")
	step.Name, step.Attempts, step.Timeout = "a", 1, cmp.Or(step.Timeout, &metav1.Duration{Duration: defaultTimeout})
	w.run.Status.Steps[0].HookStep, w.Random = step, "drawn"
	return w, w.settle(now, a)
}

func (w *world) approve(id, by string) {
	w.Labels, w.Annotations[v1.ApproverAnnotation] = map[string]string{v1.ApprovalLabel: id}, by
}

func TestAPauseMayOutlastTheDefaultTimeout(t *testing.T) {
	w, _ := atStep(v1.HookStep{Pause: &metav1.Duration{Duration: time.Hour}}, Answer{})
	require.Equal(t, now.Add(time.Hour), Next(w.run, w.Rollout, now).RequeueAt)
	w.settle(now.Add(time.Hour-time.Second), Answer{})
	require.True(t, Pauses(w.run))
	require.False(t, w.Permit().StartNew)
	w.settle(now.Add(time.Hour), Answer{})
	require.True(t, w.Permit().StartNew)
	require.Equal(t, now.Add(time.Hour), ResumedAt(w.run))
}

func TestAnApprovalWaitsForItsOwnID(t *testing.T) {
	w, _ := atStep(v1.HookStep{Approval: &v1.HookApproval{}}, Answer{})
	later := now.Add(1000 * time.Hour)
	for name, seen := range map[string]change{
		"nothing": nothing, "a skip": asked(Skip),
		"another ID": func(w *world) { w.approve("guessed", "admin") }, "no name": func(w *world) { w.approve("drawn", "") },
	} {
		seen(w)
		w.settle(later, Answer{})
		require.True(t, Pauses(w.run), name)
	}
	_, err := w.Steer(w.run, Skip, "")
	require.ErrorContains(t, err, "cannot be skipped")

	w.approve("drawn", "admin")
	w.settle(later, Answer{})
	require.True(t, w.Permit().StartNew)
	require.Equal(t, "admin", w.run.Status.Steps[0].Tries[0].ApprovedBy)
	_, err = Approvable(w.run, "", "")
	require.ErrorContains(t, err, "waits for no approval")
}

func TestAnApprovalWithATimeoutFails(t *testing.T) {
	w, _ := atStep(v1.HookStep{Approval: &v1.HookApproval{}, Timeout: &metav1.Duration{Duration: time.Minute}}, Answer{})
	_, err := Approvable(w.run, "b", "")
	require.ErrorContains(t, err, "not at b")
	w.settle(now.Add(time.Minute), Answer{})
	require.True(t, Blocks(w.run))
	require.Contains(t, Condition(w.run).Message, "nobody approved it within 1m")
}

func TestACheckStepTakesOnlyANewRun(t *testing.T) {
	check := func(count int64, results ...v1.RunResult) Answer {
		c := &v1.SyntheticCheck{Status: v1.SyntheticCheckStatus{RunCount: count}}
		for i, result := range results {
			c.Status.Runs = slices.Insert(c.Status.Runs, 0, v1.CheckRun{Number: int64(i + 1), Result: result, Errors: []string{"status 500"}})
		}
		return Answer{Check: c}
	}
	const pass, fail = v1.RunPassed, v1.RunFailed
	requested := check(2, pass)
	requested.Check.Annotations = map[string]string{v1.RunRequestAnnotation: "open"}
	for name, c := range map[string]struct {
		then  Answer
		after time.Duration
		state v1.StepState
		asks  bool
		says  string
	}{
		"the run that was under way passes": {check(2, pass, pass), 0, v1.StepRunning, true, ""},
		"a request is open":                 {requested, 0, v1.StepRunning, false, ""},
		"the new one is under way":          {check(3, pass, fail), 0, v1.StepRunning, false, ""},
		"it is interrupted":                 {check(3, pass, pass, v1.RunInterrupted), 0, v1.StepRunning, false, ""},
		"it passes":                         {check(3, fail, fail, pass), 0, v1.StepSucceeded, false, ""},
		"it fails, and a later one passes":  {check(4, pass, pass, fail, pass), 0, v1.StepFailed, false, "run 3 of SyntheticCheck smoke failed: status 500"},
		"the check is made anew":            {check(0), 0, v1.StepRunning, true, ""},
		"it has gone":                       {Answer{}, 0, v1.StepRunning, false, "SyntheticCheck smoke, which does not exist"},
		"it stays away":                     {Answer{}, defaultTimeout, v1.StepFailed, false, "there is no SyntheticCheck smoke"},
		"it never runs":                     {check(2, pass), defaultTimeout, v1.StepFailed, false, "no verdict within 10m"},
	} {
		t.Run(name, func(t *testing.T) {
			w, actions := atStep(v1.HookStep{Check: "smoke"}, check(2, pass))
			require.Contains(t, actions, RunCheck)
			actions = w.settle(now.Add(c.after), c.then)
			assert.Equal(t, c.state, w.run.Status.Steps[0].State)
			assert.Equal(t, c.asks, slices.Contains(actions, RunCheck))
			assert.Contains(t, Condition(w.run).Message, c.says)
		})
	}
}

func TestACheckStepWaitsForItsOwnRunOfAResidentCheck(t *testing.T) {
	check := func(request, last string, runs ...v1.CheckRun) Answer {
		c := &v1.SyntheticCheck{Spec: v1.SyntheticCheckSpec{Runner: v1.RunnerResident, Probe: &v1.Probe{}}}
		c.Annotations = map[string]string{v1.RunRequestAnnotation: request}
		c.Status = v1.SyntheticCheckStatus{LastRequest: last, RunCount: int64(len(runs)), Runs: runs}
		return Answer{Check: c}
	}
	theirs, late := v1.CheckRun{Number: 1, Result: v1.RunFailed, Requested: true}, v1.CheckRun{Number: 2, Result: v1.RunFailed}
	w, actions := atStep(v1.HookStep{Check: "smoke"}, check("theirs", ""))
	require.NotContains(t, actions, RunCheck)
	require.Contains(t, w.settle(now, check("theirs", "theirs", theirs)), RunCheck)
	w.settle(now, check("ours", "theirs", late, theirs))
	require.Equal(t, v1.StepRunning, w.run.Status.Steps[0].State)
	w.settle(now, check("ours", "ours", v1.CheckRun{Number: 3, Result: v1.RunPassed, Requested: true}, late, theirs))
	require.Equal(t, v1.StepSucceeded, w.run.Status.Steps[0].State)
}
