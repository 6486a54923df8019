package check

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/podrun"
)

func TestCleanUp(t *testing.T) {
	now := time.Unix(10_000, 0)
	run := func(number int64, result v1.RunResult, endedAgo time.Duration) v1.CheckRun {
		return v1.CheckRun{Number: number, Result: result, StartTime: metav1.NewTime(now.Add(-endedAgo))}
	}
	c := &v1.SyntheticCheck{Spec: v1.SyntheticCheckSpec{KeepPods: 2}, Status: v1.SyntheticCheckStatus{
		RunCount: 5, Active: &v1.ActiveRun{Number: 5},
		Runs: []v1.CheckRun{run(4, v1.RunPassed, time.Second), run(3, v1.RunPassed, time.Minute), run(2, v1.RunFailed, time.Minute)},
	}}
	for name, want := range map[string]struct {
		number                     string
		phase                      corev1.PodPhase
		deletedAgo, next           time.Duration
		removed, lingered, running bool
	}{
		"the active run's":               {number: "5", phase: corev1.PodSucceeded, running: true},
		"one that is ahead of the cache": {number: "6", running: true},
		"the newest is kept":             {number: "4", phase: corev1.PodSucceeded},
		"so is the last that failed":     {number: "2", phase: corev1.PodFailed},
		"others are not":                 {number: "3", phase: corev1.PodSucceeded, removed: true},
		"one that has just reported":     {number: "4", running: true, next: grace - time.Second},
		"one that reported long ago":     {number: "3", running: true, removed: true, lingered: true},
		"one that never ran":             {number: "2", running: true, removed: true},
		"one that is terminating":        {number: "3", deletedAgo: time.Second, running: true, next: podrun.AbandonAfter - time.Second},
		"one on a dead node":             {number: "3", deletedAgo: time.Hour},
	} {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "c-" + want.number}, Status: corev1.PodStatus{Phase: want.phase}}
		if want.deletedAgo > 0 {
			pod.DeletionTimestamp = new(metav1.NewTime(now.Add(-want.deletedAgo)))
		}
		got := CleanUp(c, []corev1.Pod{pod}, now)
		require.Equal(t, []bool{want.removed, want.lingered, want.running}, []bool{len(got.Remove) > 0, len(got.Lingered) > 0, got.Running}, name)
		require.Equal(t, want.next, requeue.After(got.Next, now), name)
	}
}

func TestACheckGoesStaleByTimeAlone(t *testing.T) {
	now := time.Unix(10_000, 0)
	c := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Generation: 1}}
	overdue := Plan(c, false, now)
	require.Equal(t, now.Add(defaultTimeout+staleAfter), overdue)
	require.True(t, meta.IsStatusConditionFalse(c.Status.Conditions, v1.ConditionStale))

	require.Equal(t, overdue.Add(time.Minute), Plan(c, false, overdue))
	require.True(t, meta.IsStatusConditionTrue(c.Status.Conditions, v1.ConditionStale))
	require.Equal(t, now, c.Status.NextRunTime.Time)
}
