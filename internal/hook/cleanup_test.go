package hook

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
)

func TestWhichHookPodsAreStopped(t *testing.T) {
	exitedAgo := func(d time.Duration) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Spec.TerminationGracePeriodSeconds = new(int64(30))
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: metav1.NewTime(now.Add(-d))}}}}
		}
	}
	for name, c := range map[string]struct {
		at            position
		edit          func(*corev1.Pod)
		stop, earlier bool
		requeue       time.Duration
	}{
		"of a running step":        {inPre, func(*corev1.Pod) {}, false, false, 0},
		"of a stopped step":        {aborted, func(*corev1.Pod) {}, true, true, 0},
		"finished":                 {aborted, func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed }, false, false, 0},
		"not a hook's":             {aborted, func(p *corev1.Pod) { p.Labels = nil }, false, false, 0},
		"terminating":              {aborted, func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.NewTime(now)) }, false, true, 0},
		"of a run that has gone":   {inPre, func(p *corev1.Pod) { p.OwnerReferences[0].UID = "gone" }, false, true, 0},
		"whose sidecars have time": {failedPre, exitedAgo(40 * time.Second), false, false, 5 * time.Second},
		"whose sidecars linger":    {failedPre, exitedAgo(45 * time.Second), true, false, 0},
	} {
		w := c.at(nothing)
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod-a", Labels: map[string]string{v1.RunLabel: v1.RunHook}, OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(RunKind, w.run)}}}
		c.edit(&pod)
		stop, earlier, next := w.PodsToStop([]corev1.Pod{pod}, now)
		require.Equal(t, [2]bool{c.stop, c.earlier}, [2]bool{len(stop) == 1, earlier == pod.Name}, name)
		assert.Equal(t, c.requeue, max(next.Sub(now), 0), name)
		if c.stop {
			assert.Same(t, LastTry(Step(w.run)), stop[0].Try, name)
		}
	}
}

func TestWhichRunsAreHandedOverAndPruned(t *testing.T) {
	add := func(n int, template string) change {
		return func(w *world) {
			for range n {
				w.addRun(template, v1.HookFailed)
			}
		}
	}
	sequences := func(runs []*v1.HookRun) (numbers []int64) {
		for _, run := range runs {
			numbers = append(numbers, run.Spec.Sequence)
		}
		return numbers
	}
	for name, c := range map[string]struct {
		seen            change
		handOver, prune []int64
	}{
		"a revision keeps five, and the chosen one": {add(6, "new"), nil, []int64{2}},
		"the workload keeps its history limit":      {all(noRevisions, add(3, "x")), nil, []int64{2}},
		"and at least one":                          {all(noRevisions, add(2, "x"), func(w *world) { w.facts.HistoryLimit = 0 }), nil, []int64{2}},
		"a run goes to its revision once it exists": {all(noRevisions, add(1, "x"), func(w *world) { w.revisions = []string{"web-x"} }), []int64{2}, nil},
	} {
		handOver, prune := failedPre(c.seen).History()
		assert.Equal(t, c.handOver, sequences(handOver), name)
		assert.Equal(t, c.prune, sequences(prune), name)
		for _, run := range handOver {
			assert.Equal(t, "web-x", metav1.GetControllerOf(run).Name)
		}
	}
}
