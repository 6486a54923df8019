package hook

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	// An update asks for both versions, so an opt-out is seen too.
	enqueue := func(deployments func(context.Context, client.Object) []string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) (requests []ctrl.Request) {
			for _, name := range deployments(ctx, object) {
				requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}})
			}
			return requests
		})
	}
	return ctrl.NewControllerManagedBy(manager).Named("hook").WithOptions(runner.ControllerOptions(8)).
		Watches(owners.Metadata(workload.Deployment), enqueue(itself)).
		Watches(owners.Metadata(workload.ReplicaSet), enqueue(ownerOfSet)).
		Watches(&v1.HookRun{}, enqueue(ownerOfRun), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1.RolloutHook{}, enqueue(c.usersOf)).
		Watches(&corev1.Pod{}, enqueue(c.ownerOfPod)).
		WatchesRawSource(c.Events.Synced()).
		Complete(c)
}

func itself(_ context.Context, deployment client.Object) []string {
	if hook.NameOf(deployment) == "" {
		return nil
	}
	return []string{deployment.GetName()}
}

func ownerOfSet(_ context.Context, set client.Object) []string {
	controller := metav1.GetControllerOfNoCopy(set)
	if controller == nil || owner.KindOf(*controller) != workload.Deployment.GroupKind() || hook.NameOf(set)+set.GetLabels()[v1.ReleasedLabel] == "" {
		return nil
	}
	return []string{controller.Name}
}

func ownerOfRun(_ context.Context, object client.Object) []string {
	run, _ := object.(*v1.HookRun)
	return []string{run.Spec.Deployment}
}

func (c *Controller) ownerOfPod(ctx context.Context, pod client.Object) []string {
	owner, run := metav1.GetControllerOfNoCopy(pod), &v1.HookRun{}
	switch {
	case pod.GetLabels()[v1.RunLabel] != v1.RunHook:
		return nil
	case owner != nil && c.Client.Get(ctx, client.ObjectKey{Namespace: pod.GetNamespace(), Name: owner.Name}, run) == nil:
		return []string{run.Spec.Deployment}
	}
	return []string{pod.GetLabels()[v1.DeploymentLabel]}
}

func (c *Controller) usersOf(ctx context.Context, object client.Object) (names []string) {
	deployments := &metav1.PartialObjectMetadataList{}
	deployments.SetGroupVersionKind(workload.Deployment)
	// The cache has them, or the controller would not have started.
	_ = c.Client.List(ctx, deployments, client.InNamespace(object.GetNamespace()), client.UnsafeDisableDeepCopy)
	for i := range deployments.Items {
		if hook.NameOf(&deployments.Items[i]) == object.GetName() {
			names = append(names, deployments.Items[i].Name)
		}
	}
	return names
}
