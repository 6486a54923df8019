package bench

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

func checks(b *testing.B) {
	b.Run("interval", func(b *testing.B) {
		lateness(b, "interval", 3, v1.SyntheticCheckSpec{Interval: &metav1.Duration{Duration: time.Minute}})
	})
	b.Run("same-second", func(b *testing.B) { lateness(b, "cron", 2, v1.SyntheticCheckSpec{Schedule: "* * * * *"}) })
}

// lateness creates checks one after another, as kubectl apply does, and times their first runs: from when each is due
// until its pod is seen. A checker runs for two seconds.
func lateness(b *testing.B, namespace string, runs int64, spec v1.SyntheticCheckSpec) {
	const count = 500
	type run struct {
		check  string
		number int64
	}
	var mu sync.Mutex
	due, started := map[run]time.Time{}, map[run]time.Time{}
	note := func(times map[run]time.Time, r run, at time.Time) {
		mu.Lock()
		defer mu.Unlock()
		if _, known := times[r]; !known && r.number <= runs {
			times[r] = at
		}
	}
	createNamespace(b, namespace, nil)
	follow(b, namespace, &v1.SyntheticCheck{}, func(c *v1.SyntheticCheck, _ bool) {
		// A check that is due when it is first seen has its time stored only with the claim of its run.
		if next := c.Status.NextRunTime; next != nil {
			note(due, run{c.Name, ptr.Deref(c.Status.Active, v1.ActiveRun{Number: c.Status.RunCount + 1}).Number}, next.Time)
		}
	})
	follow(b, namespace, &corev1.Pod{}, func(pod *corev1.Pod, isNew bool) {
		if isNew {
			note(started, run{pod.Labels[v1.CheckLabel], check.RunNumber(pod)}, time.Now())
			time.AfterFunc(time.Second, func() { setStatus(b, pod, running()) })
			time.AfterFunc(3*time.Second, func() { setStatus(b, pod, succeeded()) })
		}
	})
	spec.Template = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "check", Image: "registry.example.com/check:1"}}}}
	for i := range count {
		c := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "check-" + strconv.Itoa(i)}, Spec: spec}
		if spec.Interval != nil {
			note(due, run{c.Name, 1}, time.Now())
		}
		require.NoError(b, cluster.Create(b.Context(), c))
	}
	awaitRuns := func(n int64) {
		await(b, func(t *assert.CollectT) {
			mu.Lock()
			defer mu.Unlock()
			require.GreaterOrEqual(t, int64(len(started)), n)
		})
	}
	awaitRuns(count*(runs-1) + 1)
	profileCPU(b)
	awaitRuns(count * runs)
	awaitQuiet(b)
	require.NoError(b, cluster.DeleteAllOf(context.WithoutCancel(b.Context()), &v1.SyntheticCheck{}, client.InNamespace(namespace)))

	mu.Lock()
	defer mu.Unlock()
	var late []time.Duration
	for r, at := range started {
		require.Contains(b, due, r)
		late = append(late, at.Sub(due[r]))
	}
	for name, p := range map[string]int{"median": 50, "p99": 99, "max": 100} {
		report(b, percentile(late, p), name+"-ms")
	}
}
