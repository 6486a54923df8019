package hook

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/publish"
)

// statusController reconciles RolloutHooks. Their status is all that a deploying tool sees of a post step.
type statusController struct{ *Controller }

func (c statusController) register(manager ctrl.Manager) error {
	named := func(hookOf func(context.Context, client.Object) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
			if name := hookOf(ctx, object); name != "" {
				return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}}}
			}
			return nil
		})
	}
	return ctrl.NewControllerManagedBy(manager).Named("rollouthook").WithOptions(runner.ControllerOptions(2)).
		For(&v1.RolloutHook{}).
		Watches(owners.Metadata(workload.Deployment), named(func(_ context.Context, d client.Object) string { return hook.NameOf(d) }),
			builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		// A StatefulSet's generation does not count its annotations.
		Watches(owners.Metadata(workload.StatefulSet), named(func(_ context.Context, s client.Object) string { return hook.NameOf(s) }),
			builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		Watches(&v1.HookRun{}, named(c.hookOfRun)).
		Complete(c)
}

func (c *Controller) hookOfRun(ctx context.Context, object client.Object) string {
	run, _ := object.(*v1.HookRun)
	d := owners.Metadata(hook.SubjectOf(run).Kind)
	// One that is not in the cache has gone, and its own event says so.
	_ = c.Client.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: hook.SubjectOf(run).Name}, d)
	return hook.NameOf(d)
}

// Reconcile sums up the runs of the workloads that name a RolloutHook.
func (c statusController) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	definition := &v1.RolloutHook{}
	if err := c.Client.Get(ctx, request.NamespacedName, definition); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var users []hook.User
	for _, kind := range hook.Kinds {
		for _, w := range c.naming(ctx, kind, definition) {
			user, err := c.userOf(ctx, kind, w)
			if err != nil {
				return ctrl.Result{}, err
			}
			users = append(users, user)
		}
	}
	status := c.Publisher.Status(definition)
	definition.Status = hook.StatusOf(definition, users, c.Clock.Now())
	if err := status.Write(ctx); !publish.IsStale(err) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

// userOf asks the API server before it calls a rollout failed. A tool that has just rolled back would believe it.
func (c statusController) userOf(ctx context.Context, kind schema.GroupVersionKind, d *metav1.PartialObjectMetadata) (hook.User, error) {
	user := hook.User{Object: d}
	var runs v1.HookRunList
	if err := c.Client.List(ctx, &runs, client.InNamespace(d.Namespace), rollouts.Labelled(hook.Subject{Kind: kind, Name: d.Name}), client.UnsafeDisableDeepCopy); err != nil {
		return user, err
	}
	user.Run = cmp.Or(hook.Newest(slices.DeleteFunc(slices.Clone(runs.Items), func(run v1.HookRun) bool { return !hook.IsRunOf(&run, d) }))...)
	if user.Run == nil || !hook.Ended(user.Run) || !hook.Blocks(user.Run) && !hook.Troubled(user.Run) {
		return user, nil
	}
	live, _ := workloads.Blank(kind.GroupKind()) // It is built in.
	if err := c.Live.Get(ctx, client.ObjectKeyFromObject(d), live); err != nil {
		return hook.User{Object: d}, client.IgnoreNotFound(err)
	}
	status := &user.Run.Status
	restored := status.Reverted && status.Template != v1.TemplateKept
	user.Object, user.Stale = live, !restored && hook.Fingerprint(rollouts.TemplateOf(live)) != user.Run.Spec.Template
	return user, nil
}
