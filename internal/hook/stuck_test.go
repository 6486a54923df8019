package hook

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func guardedSince(d time.Duration) change {
	return func(w *world) {
		w.run.CreationTimestamp, w.run.Spec.PreviousAvailable = metav1.NewTime(now.Add(-d)), true
		w.run.Status.RevertWhenStuckFor = &metav1.Duration{Duration: time.Minute}
	}
}

func stuck(doubt string) change {
	return all(guardedSince(time.Hour), func(w *world) {
		w.Stuck = &Stuck{Root: &v1.Root{Cause: "ImageMissing", Object: "Deployment/web", Fix: "correct the tag"}, Doubt: doubt}
	})
}

func readyFor(d time.Duration, restarts int32) change {
	pod := corev1.Pod{Status: corev1.PodStatus{
		ContainerStatuses: []corev1.ContainerStatus{{RestartCount: restarts}},
		Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(now.Add(-d))}},
	}}
	return all(guardedSince(0), complete, listed(pod))
}

func TestAStuckRolloutStaysHeldUntilItIsRetried(t *testing.T) {
	w := inPost(all(stuck(""), declared))
	w.settle(now, Answer{Hook: threeSteps})
	require.Equal(t, "Post/c:Stopped", stepsOf(w.run.Status))
	require.Equal(t, Permit{Revive: "web-old", Withdraw: true}, w.Permit())
	require.Contains(t, Remedy(w.run), "correct the tag")

	asked(Skip)(w)
	w.settle(now.Add(time.Hour), Answer{Hook: &v1.RolloutHook{}})
	require.True(t, Blocks(w.run))
	require.False(t, w.Choose().Create, "no step has failed, so no change to one runs it again")
	asked(Retry)(w)
	require.True(t, w.Choose().Create)
}

func TestARollbackIsNotGuarded(t *testing.T) {
	definition := Answer{To: ReadHook, Hook: &v1.RolloutHook{Spec: v1.RolloutHookSpec{RevertWhenStuckFor: &metav1.Duration{Duration: time.Minute}}}}
	require.NotNil(t, created(answer(definition)).next().Status.RevertWhenStuckFor)
	require.Nil(t, created(all(rollback, answer(definition))).next().Status.RevertWhenStuckFor)
}
