package hook

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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

// Register adds the controllers to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	return errors.Join(
		statusController{c}.register(manager),
		reconciler{c, workload.Deployment}.register(manager, "hook"),
		reconciler{c, workload.StatefulSet}.register(manager, "statefulset-hook"))
}

func (c reconciler) register(manager ctrl.Manager, name string) error {
	// An update asks for both versions, so an opt-out is seen too.
	enqueue := func(workloads func(context.Context, client.Object) []string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) (requests []ctrl.Request) {
			for _, name := range workloads(ctx, object) {
				requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}})
			}
			return requests
		})
	}
	watches := ctrl.NewControllerManagedBy(manager).Named(name).WithOptions(runner.ControllerOptions(8)).
		Watches(owners.Metadata(c.kind), enqueue(itself)).
		Watches(&v1.HookRun{}, enqueue(c.ownerOfRun), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1.RolloutHook{}, enqueue(c.usersOf), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Pod{}, enqueue(c.ownerOfPod)).
		Watches(&v1.HookRun{}, enqueue(c.awaitingTurn)).
		Watches(&corev1.Pod{}, enqueue(c.awaitingTurn)).
		WatchesRawSource(c.Events.Synced())
	// A StatefulSet's own status changes with each of its revisions and pods.
	if c.kind == workload.Deployment {
		watches = watches.Watches(owners.Metadata(workload.ReplicaSet), enqueue(ownerOfSet))
	}
	return watches.Complete(c)
}

func itself(_ context.Context, workload client.Object) []string {
	if hook.NameOf(workload) == "" {
		return nil
	}
	return []string{workload.GetName()}
}

func ownerOfSet(_ context.Context, set client.Object) []string {
	controller := metav1.GetControllerOfNoCopy(set)
	if controller == nil || owner.KindOf(*controller) != workload.Deployment.GroupKind() || hook.NameOf(set)+set.GetLabels()[v1.ReleasedLabel] == "" {
		return nil
	}
	return []string{controller.Name}
}

func (c reconciler) ownerOfRun(_ context.Context, object client.Object) []string {
	if run, _ := object.(*v1.HookRun); hook.SubjectOf(run).Kind == c.kind {
		return []string{hook.SubjectOf(run).Name}
	}
	return nil
}

func (c reconciler) ownerOfPod(ctx context.Context, pod client.Object) []string {
	owner, run, name := metav1.GetControllerOfNoCopy(pod), &v1.HookRun{}, pod.GetLabels()[hook.LabelFor(c.kind)]
	switch {
	case pod.GetLabels()[v1.RunLabel] != v1.RunHook || name == "":
		return nil
	case owner != nil && c.Client.Get(ctx, client.ObjectKey{Namespace: pod.GetNamespace(), Name: owner.Name}, run) == nil:
		return c.ownerOfRun(ctx, run)
	}
	return []string{name}
}

// awaitingTurn returns the workloads that may be waiting for another's run or hook pod.
func (c reconciler) awaitingTurn(ctx context.Context, object client.Object) (names []string) {
	var runs v1.HookRunList
	if theirs := object.GetLabels(); theirs[v1.DeploymentLabel]+theirs[v1.StatefulSetLabel] != "" &&
		c.Client.List(ctx, &runs, client.InNamespace(object.GetNamespace()), client.MatchingLabels{v1.NewestLabel: "true"}, client.UnsafeDisableDeepCopy) == nil {
		for i := range runs.Items {
			if run, label := &runs.Items[i], hook.LabelFor(c.kind); hook.AwaitsTurn(run) && run.Labels[label] != theirs[label] {
				names = append(names, c.ownerOfRun(ctx, run)...)
			}
		}
	}
	return names
}

func (c reconciler) usersOf(ctx context.Context, definition client.Object) (names []string) {
	for _, w := range c.naming(ctx, c.kind, definition) {
		names = append(names, w.Name)
	}
	return names
}

// naming returns the workloads of a kind that name a RolloutHook, in order. They are the cache's own, and must not be changed.
func (c *Controller) naming(ctx context.Context, kind schema.GroupVersionKind, definition client.Object) (found []*metav1.PartialObjectMetadata) {
	all := &metav1.PartialObjectMetadataList{}
	all.SetGroupVersionKind(kind)
	// The cache has them, or the controller would not have started.
	_ = c.Client.List(ctx, all, client.InNamespace(definition.GetNamespace()), client.UnsafeDisableDeepCopy)
	for i := range all.Items {
		if hook.NameOf(&all.Items[i]) == definition.GetName() {
			found = append(found, &all.Items[i])
		}
	}
	slices.SortFunc(found, func(a, b *metav1.PartialObjectMetadata) int { return cmp.Compare(a.Name, b.Name) })
	return found
}
