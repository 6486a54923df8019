package check

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/podrun"
)

// grace lets a checker clean up after its report, and sidecars end by themselves.
const grace = 10 * time.Second

// tidy removes the pods of runs that have ended, and reports whether any of them may still be running.
func (p *pass) tidy(ctx context.Context) (busy bool, err error) {
	status := &p.object.Status
	pods, err := p.PodsOf(ctx, p.object)
	if err != nil {
		return false, err
	}
	kept := p.kept()
	for i := range pods {
		pod := &pods[i]
		// The pod may have reached the cache before the claim of its run.
		number := check.RunNumber(pod)
		if number > status.RunCount || (status.Active != nil && status.Active.Number == number) {
			busy = true
			continue
		}
		finished := kubepod.Finished(pod)
		if pod.DeletionTimestamp != nil {
			busy = busy || (!finished && !p.Reached(pod.DeletionTimestamp.Add(podrun.AbandonAfter)))
			continue
		}
		busy = busy || !finished
		if finished && slices.Contains(kept, number) {
			continue
		}
		at := slices.IndexFunc(status.Runs, func(r v1.CheckRun) bool { return r.Number == number })
		if at >= 0 && !finished && hasRun(pod, &status.Runs[at]) {
			run := &status.Runs[at]
			if !p.Reached(run.StartTime.Add(run.Duration.Duration + grace)) {
				continue
			}
			run.Lingered = true
			if err := p.save(ctx); err != nil {
				return false, err
			}
		}
		if err := p.Remove(ctx, pod); err != nil {
			return false, err
		}
	}
	return busy, nil
}

// hasRun reports whether a checker got as far as a verdict of its own. Its report can be ahead of its pod's status.
func hasRun(pod *corev1.Pod, run *v1.CheckRun) bool {
	return run.Result == v1.RunPassed || run.Reason == v1.ReasonCheckFailed || podrun.MainState(pod).Terminated != nil
}

// kept returns the numbers of the runs whose pods stay.
func (p *pass) kept() []int64 {
	var numbers []int64
	if failed := check.LastFailure(p.object); failed != nil {
		numbers = append(numbers, failed.Number)
	}
	for _, run := range p.object.Status.Runs {
		if !slices.Contains(numbers, run.Number) {
			numbers = append(numbers, run.Number)
		}
	}
	return numbers[:min(len(numbers), int(p.object.Spec.KeepPods))]
}
