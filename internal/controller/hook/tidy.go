package hook

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/podrun"
)

// sidecarGrace lets the kubelet stop a finished step's sidecars, so that the pod and its log can stay.
const sidecarGrace = 15 * time.Second

// tidy stops the hook pods that no running step has, and notes if one of them is still at work. It goes by their label,
// because the run that owned one may have been pruned.
func (p *pass) tidy(ctx context.Context) error {
	if len(p.Runs) == 0 {
		return nil
	}
	var pods corev1.PodList
	if err := p.Live.List(ctx, &pods, client.InNamespace(p.Deployment.Namespace), rollouts.Labelled(p.Deployment.Name)); err != nil {
		return err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		run, try := p.tryOf(pod)
		if kubepod.Finished(pod) || pod.Labels[v1.RunLabel] != v1.RunHook || (try != nil && try.EndTime == nil) {
			continue
		}
		if end := podrun.MainState(pod).Terminated; end == nil {
			p.busy = pod.Name
		} else if !p.Reached(end.FinishedAt.Add(sidecarGrace + time.Duration(ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, 0))*time.Second)) {
			continue
		}
		// One that none of our runs knows is the garbage collector's.
		if try == nil || pod.DeletionTimestamp != nil {
			continue
		}
		if try.Log == nil {
			try.Log = p.Tail(ctx, pod)
		}
		if err := errors.Join(p.save(ctx, run), p.Remove(ctx, pod)); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) tryOf(pod *corev1.Pod) (*v1.HookRun, *v1.StepTry) {
	for _, run := range p.Runs {
		for _, step := range run.Status.Steps {
			for i := range step.Tries {
				if step.Tries[i].Pod == pod.Name && metav1.IsControlledBy(pod, run) {
					return run, &step.Tries[i]
				}
			}
		}
	}
	return nil, nil
}
