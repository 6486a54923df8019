package hook

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/podrun"
)

const oldPodsPoll = time.Second

// oldPodsGone waits for what the Deployment's status does not count: the pods that are terminating.
func (p *pass) oldPodsGone(ctx context.Context, stage v1.HookPhase) (bool, error) {
	old := slices.DeleteFunc(slices.Clone(p.Sets), func(set *appsv1.ReplicaSet) bool { return set == p.Target })
	if slices.ContainsFunc(old, func(set *appsv1.ReplicaSet) bool {
		return hook.Replicas(set) > 0 || set.Status.Replicas > 0 || set.Status.ObservedGeneration < set.Generation
	}) {
		return false, nil
	}
	var pods corev1.PodList
	err := rollouts.ListSelected(ctx, p.Live, p.Deployment, &pods)
	for i := range pods.Items {
		pod := &pods.Items[i]
		abandoned := stage == v1.HookPost && pod.DeletionTimestamp != nil && p.Now.Sub(pod.DeletionTimestamp.Time) > podrun.AbandonAfter
		// Its ReplicaSet may have been pruned already.
		owner := metav1.GetControllerOfNoCopy(pod)
		isOld := owner != nil && owner.Name == p.Deployment.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] && (p.Target == nil || owner.UID != p.Target.UID)
		if (isOld || slices.ContainsFunc(old, func(set *appsv1.ReplicaSet) bool { return metav1.IsControlledBy(pod, set) })) && !kubepod.Finished(pod) && !abandoned {
			p.RequeueAfter(oldPodsPoll)
			return false, nil
		}
	}
	return true, err
}
