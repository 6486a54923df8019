package check

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/podrun"
)

// grace lets a checker clean up after its report, and sidecars end by themselves.
const grace = 10 * time.Second

// Cleanup is what to do about the pods of a check.
type Cleanup struct {
	// Remove are the pods of runs that have ended. Lingered are the runs of those that would not end by themselves.
	Remove   []*corev1.Pod
	Lingered []*v1.CheckRun
	// Running means that some pod may still be, so the next run must wait.
	Running bool
	// Next is when time alone would change that, or zero.
	Next time.Time
}

// CleanUp decides on all the pods that a check controls.
func CleanUp(c *v1.SyntheticCheck, pods []corev1.Pod, now time.Time) Cleanup {
	var plan Cleanup
	status, kept, timer := &c.Status, kept(c), requeue.Timer{Now: now}
	for i := range pods {
		pod := &pods[i]
		number, finished := RunNumber(pod), kubepod.Finished(pod)
		at := slices.IndexFunc(status.Runs, func(r v1.CheckRun) bool { return r.Number == number })
		switch {
		case pod.Labels[v1.RunnerLabel] != "":
		// The pod may have reached the cache before the claim of its run.
		case number > status.RunCount || (status.Active != nil && status.Active.Number == number):
			plan.Running = true
		case finished && (pod.DeletionTimestamp != nil || slices.Contains(kept, number)):
		case finished:
			plan.Remove = append(plan.Remove, pod)
		case pod.DeletionTimestamp != nil:
			abandoned := pod.DeletionTimestamp.Add(podrun.AbandonAfter)
			plan.Running = plan.Running || now.Before(abandoned)
			timer.RequeueAt(abandoned)
		case at < 0 || !hasRun(pod, &status.Runs[at]):
			plan.Running, plan.Remove = true, append(plan.Remove, pod)
		default:
			run := &status.Runs[at]
			overdue := run.StartTime.Add(run.Duration.Duration + grace)
			plan.Running = true
			timer.RequeueAt(overdue)
			if !now.Before(overdue) {
				plan.Remove, plan.Lingered = append(plan.Remove, pod), append(plan.Lingered, run)
			}
		}
	}
	plan.Next = timer.Next
	return plan
}

// hasRun reports whether a checker got as far as a verdict of its own. Its report can be ahead of its pod's status.
func hasRun(pod *corev1.Pod, run *v1.CheckRun) bool {
	return run.Result == v1.RunPassed || run.Reason == v1.ReasonCheckFailed || podrun.MainState(pod).Terminated != nil
}

// kept returns the numbers of the runs whose pods stay.
func kept(c *v1.SyntheticCheck) []int64 {
	var numbers []int64
	if failed := LastFailure(c); failed != nil {
		numbers = append(numbers, failed.Number)
	}
	for _, run := range c.Status.Runs {
		if !slices.Contains(numbers, run.Number) {
			numbers = append(numbers, run.Number)
		}
	}
	return numbers[:min(len(numbers), int(c.Spec.KeepPods))]
}
