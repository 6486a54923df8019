package statefulset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

func TestWhichTemplateNeedsARun(t *testing.T) {
	for name, c := range map[string]struct {
		*world
		run, rollback, complete bool
		previous                string
	}{
		"a new StatefulSet":          {newWorld("a", "", ""), true, false, false, ""},
		"an opt-in":                  {newWorld("a", "", "a a a"), false, false, true, ""},
		"an opt-in during a rollout": {newWorld("a b", "", "a a b"), false, false, false, "a"},
		"an opt-in with a template":  {newWorld("a b", "", "a a a"), true, false, false, "a"},
		"one that is scaled to zero": {newWorld("a=1 b", "a", ""), true, false, false, "a"},
		"a rollback":                 {newWorld("b=2 a=1", "b", "b b b"), true, true, false, "b"},
		"the undo of a held rollout": {newWorld("b a=1", "a", "a a a"), false, false, true, ""},
		"one after a failed rollout": {newWorld("a=1 b=withdrawn c", "a", "a b b"), true, false, false, "a"},
		"one after a stuck rollout":  {newWorld("a=1 b=2 c", "b", "a a b!"), true, false, false, "a"},
	} {
		w := c.read()
		rollout := hook.NewRollout(w, nil)
		run := rollout.NewRun(nil)
		assert.Equal(t, c.run, rollout.Choose().Create, name)
		assert.Equal(t, c.rollback, c.run && run.Spec.Rollback, name)
		assert.Equal(t, c.previous, run.Spec.Previous, name)
		assert.Equal(t, c.complete, w.Facts().Complete, name)
		assert.Equal(t, "StatefulSet/db", hook.SubjectOf(run).String())
	}
}

func TestARevisionThatHasBeenPrunedComesBackFromItsRun(t *testing.T) {
	w := newWorld("a=1 b", "a", "a a a")
	require.Nil(t, w.read().Copy("a"))
	w.set.Spec.RevisionHistoryLimit = new(int32(0))
	w.runs = []v1.HookRun{*hook.NewRollout(w.read(), nil).NewRun(nil)}
	w.revisions, w.pods = w.revisions[1:], nil
	pod, err := w.read().Admit(w.pod(0, "b"))
	require.NoError(t, err)
	require.Equal(t, w.pod(0, "a"), pod)
}

func TestAStepHasOnlyTheClaimsThatItNames(t *testing.T) {
	w := newWorld("a", "", "")
	w.set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 5}
	build := func(volumes ...string) *corev1.Pod {
		step := &v1.StepRun{HookStep: v1.HookStep{Volumes: volumes}}
		pod, err := hook.Pod(&v1.HookRun{}, step, w.read().TemplateFor(step))
		require.NoError(t, err)
		return pod
	}
	require.Empty(t, build().Spec.Volumes)
	require.Empty(t, build().Spec.Containers[0].VolumeMounts)
	require.Equal(t, []string{"data-db-5"}, hook.ClaimsOf(build("data")))
	require.Len(t, w.set.Spec.Template.Spec.Containers[0].VolumeMounts, 1)
}
