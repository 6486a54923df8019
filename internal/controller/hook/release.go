package hook

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	"github.com/podsteward/podsteward/internal/hook/statefulset"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/publish"
)

// createTarget makes a Deployment's new ReplicaSet, where its controller does not.
func (p *pass) createTarget(ctx context.Context) error {
	d, isDeployment := p.Workload.(*deployment.Workload)
	if !isDeployment || d.MissingTarget() == nil {
		return nil
	}
	set := d.MissingTarget()
	if err := p.Client.Create(ctx, set); err != nil {
		return fmt.Errorf("creating ReplicaSet %s: %v", set.Name, err) //nolint:errorlint // A name that is taken is a fault to be logged.
	}
	d.Add(set)
	return nil
}

// release lets the rollout go as far as its run permits. After a revert, that is for the pass which the change of
// template causes.
func (p *pass) release(ctx context.Context) error {
	if p.reverted {
		return nil
	}
	switch w := p.Workload.(type) {
	case *deployment.Workload:
		return p.releaseDeployment(ctx, w)
	case *statefulset.Workload:
		return p.releaseStatefulSet(ctx, w)
	}
	return nil
}

// releaseDeployment labels and scales the ReplicaSets.
func (p *pass) releaseDeployment(ctx context.Context, d *deployment.Workload) error {
	permit := p.Permit()
	if d.AwaitsPods(permit) {
		pods, err := p.Pods(ctx, p.Live)
		if err != nil {
			return err
		}
		d.Ending = slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !kubepod.Finished(&pod) && pod.Labels[v1.RunLabel] == "" })
		p.RequeueAt(p.Now.Add(time.Second)) // The workload's own pods cause no reconcile.
	}
	if set := d.MissingPrevious(permit); set != nil {
		if err := p.Client.Create(ctx, set); err != nil {
			return err
		}
	}
	// The newest comes first, so that a failed one is withdrawn before the good one grows.
	for _, set := range slices.Backward(d.Sets) {
		if next := d.Release(set, permit); !reflect.DeepEqual(set, next) {
			if err := p.Client.Patch(ctx, next, client.MergeFromWithOptions(set, client.MergeFromWithOptimisticLock{})); err != nil {
				return err
			}
		}
	}
	if next := d.Progress(p.Choice.Run, p.Clock.Now()); next != nil {
		return p.Publisher.Replace(ctx, d.Deployment, next)
	}
	return nil
}

func (p *pass) releaseStatefulSet(ctx context.Context, s *statefulset.Workload) error {
	plan := s.Release(p.Permit(), p.GivenUp())
	for _, label := range plan.Labels {
		if err := p.Client.Patch(ctx, label.After, client.MergeFromWithOptions(label.Before, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
	}
	if plan.Serving != s.Annotations[v1.ServingAnnotation] {
		next := s.DeepCopy()
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, v1.ServingAnnotation, plan.Serving)
		if plan.Serving == "" {
			delete(next.Annotations, v1.ServingAnnotation)
		}
		// The pods are for the pass that this causes.
		return rollouts.Change(ctx, p.Client, s.StatefulSet, next)
	}
	for _, pod := range plan.Replace {
		event := publish.Event{
			About: publish.About(workload.StatefulSet, s), Type: corev1.EventTypeNormal, Reason: "RevertedPodDeleted", Action: "Hook",
			Note: "Deleted pod " + pod.Name + ", whose revision was given up; it comes back as ControllerRevision " + plan.Serving,
		}
		if err := p.Remove(ctx, pod); err != nil {
			return err
		}
		if err := p.Publisher.Event(ctx, event); err != nil {
			return err
		}
	}
	if next := s.Progress(p.Choice.Run, p.Clock.Now()); next != nil {
		return p.Publisher.Replace(ctx, s.StatefulSet, next)
	}
	return p.nudge(ctx, s)
}

func (p *pass) nudge(ctx context.Context, s *statefulset.Workload) error {
	at, needed := s.NextNudge()
	if !needed {
		return nil
	}
	if at.After(p.Now) {
		p.RequeueAt(at)
		return nil
	}
	next := s.DeepCopy()
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, v1.NudgedAnnotation, p.Now.UTC().Format(time.RFC3339))
	return rollouts.Change(ctx, p.Client, s.StatefulSet, next)
}
