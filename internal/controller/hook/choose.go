package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// choose finds or creates the run for the Deployment's template, if that needs one.
func (p *pass) choose(ctx context.Context) error {
	if run := p.Current(); run != nil && hook.Blocks(run) && !run.Status.Released && p.Target != nil && hook.Replicas(p.Target) > 0 {
		run.Status.Overtaken, run.Status.Reverted = true, false
		p.end(run, v1.HookSuperseded, "The rollout was released without its hooks")
	}
	if hook.NameOf(p.Deployment) == "" {
		return nil
	}
	p.run = p.Current()
	retry := p.run != nil && hook.Ended(p.run) && p.run.Status.Phase != v1.HookSucceeded && hook.Requested(hook.Retry, p.Deployment, p.run)
	switch {
	case retry:
	case p.run != nil:
		return nil
	case p.HasServed() && !p.Numbered():
		// Until then a rollback looks like a revision that is in service.
		return nil
	case p.NeedsNoRun():
		p.free = true
		return nil
	case p.Deployment.Spec.Paused:
		return nil
	}
	if p.Target == nil && p.Recreates() && p.OthersUp() {
		if err := p.createTarget(ctx); err != nil {
			return err
		}
	}
	p.run = p.NewRun(p.run)
	p.Runs, p.stored[p.run.Name] = slices.Insert(p.Runs, 0, p.run), &v1.HookRunStatus{}
	return p.Client.Create(ctx, p.run)
}

// createTarget makes the new ReplicaSet, empty. Under Recreate the Deployment controller would do so only after pre,
// and until then kubectl rollout undo would go back one revision too far. It knows a ReplicaSet by its template alone.
func (p *pass) createTarget(ctx context.Context) error {
	d, hash := p.Deployment, rand.SafeEncodeString(p.Template[:10])
	template, selector := d.Spec.Template.DeepCopy(), metav1.CloneSelectorAndAddLabel(d.Spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	metav1.SetMetaDataLabel(&template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	parent := owner.ControllerRef(workload.Deployment, d)
	parent.BlockOwnerDeletion = new(true)
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: d.Namespace, Name: d.Name[:min(len(d.Name), 242)] + "-" + hash, Labels: maps.Clone(template.Labels), OwnerReferences: []metav1.OwnerReference{parent},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(0)), MinReadySeconds: d.Spec.MinReadySeconds, Selector: selector, Template: *template},
	}
	set.Labels[v1.ReleasedLabel] = hook.NeverReleased
	if err := p.Client.Create(ctx, set); err != nil {
		return fmt.Errorf("creating ReplicaSet %s: %v", set.Name, err) //nolint:errorlint // Not even a name that is taken is to be tried again at once.
	}
	p.Sets, p.Target = append(p.Sets, set), set
	return nil
}

// retire ends the runs that are aborted, or that the Deployment has moved on from.
func (p *pass) retire(ctx context.Context) error {
	for _, run := range p.Runs {
		run.Status.Overtaken = run != p.run
		switch {
		case hook.Requested(hook.Abort, p.Deployment, run):
			run.Status.Requests++
			p.end(run, v1.HookAborted, "The rollout was aborted, and its template stays held until it is retried")
		case run != p.run && !hook.Ended(run):
			p.end(run, v1.HookSuperseded, "The Deployment has gone on to another template, or no longer has hooks")
		}
		if err := p.save(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) end(run *v1.HookRun, phase v1.HookPhase, message string) {
	if step := hook.Step(run); step != nil && step.State == v1.StepRunning {
		p.stop(step, v1.StepStopped)
	}
	p.enter(run, phase, string(phase), message)
	p.tell(corev1.EventTypeNormal, "Hooks"+string(phase), run.Name+": "+message)
}

// stop ends a step. Its pod is removed as any that no running step has.
func (p *pass) stop(step *v1.StepRun, state v1.StepState) {
	if step.State = state; len(step.Tries) > 0 && hook.LastTry(step).EndTime == nil {
		hook.LastTry(step).EndTime = new(metav1.NewTime(p.Now))
	}
}
