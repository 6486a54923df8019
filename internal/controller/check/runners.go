package check

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/uuid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
)

// tryAgain is for a runner that was refused.
const tryAgain = 10 * time.Second

// runners keeps one pod for each group of resident checks. A request's name is the group's key.
type runners struct {
	*Controller
	faults *cache.Expiring
}

func (r runners) register(manager ctrl.Manager) error {
	byKey := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		key := object.GetLabels()[v1.RunnerLabel]
		if c, isCheck := object.(*v1.SyntheticCheck); isCheck {
			key = resident.Key(c)
		}
		if key == "" {
			return nil
		}
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: key}}}
	})
	return ctrl.NewControllerManagedBy(manager).Named("check-runner").
		WithOptions(runner.ControllerOptions(4)).
		Watches(&v1.SyntheticCheck{}, byKey, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Pod{}, byKey).
		WatchesRawSource(r.Events.Synced()).
		Complete(r)
}

func (r runners) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var pods corev1.PodList
	checks, err := runner.ChecksOf(ctx, r.Client, request.Namespace, request.Name)
	if err := errors.Join(err, r.Client.List(ctx, &pods, client.InNamespace(request.Namespace), client.MatchingLabels{v1.RunnerLabel: request.Name})); err != nil {
		return ctrl.Result{}, err
	}
	g, now := resident.Group{Key: request.Name, Checks: checks, Pods: pods.Items, Events: r.Events.In(request.Namespace)}, r.Clock.Now()
	plan := resident.Decide(g, r.Site, now)
	var fault *v1.RunnerFault
	if plan.Fault != nil && plan.Keep != nil {
		fault = r.explain(ctx, plan.Keep, plan.Fault)
	}

	for _, pod := range plan.Remove {
		if err := r.Remove(ctx, pod); err != nil {
			return ctrl.Result{}, err
		}
	}
	if plan.Keep != nil && !equality.Semantic.DeepEqual(plan.Keep.OwnerReferences, plan.Owners) {
		owned := plan.Keep.DeepCopy()
		owned.OwnerReferences = plan.Owners
		// After a conflict the cache is stale, and its update causes another reconcile.
		if err := r.Client.Patch(ctx, owned, client.MergeFromWithOptions(plan.Keep, client.MergeFromWithOptimisticLock{})); err != nil && !publish.IsStale(err) {
			return ctrl.Result{}, err
		}
	}
	if plan.Create != "" {
		if err := r.create(ctx, g, plan); runner.IsRefusal(err) {
			f := diagnose.Refusal(request.Namespace, check.Kind.Kind+"/"+plan.Owners[0].Name, err.Error())
			fault, plan.Next = &v1.RunnerFault{Reason: string(f.Cause), Message: f.Message, Advice: f.Advice}, now.Add(tryAgain)
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	if fault != nil || plan.Working {
		err = r.setFault(ctx, checks, fault)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: requeue.After(plan.Next, r.Clock.Now())}, nil
}

func (r runners) create(ctx context.Context, g resident.Group, plan resident.Plan) error {
	create := func(c *v1.SyntheticCheck) error {
		return r.Client.Create(ctx, resident.Pod(c, g.Key, plan, r.Site, string(uuid.NewUUID())))
	}
	err := create(&g.Checks[0])
	if err != nil {
		if limited := check.WithCPULimit(&g.Checks[0], err.Error()); limited != nil {
			err = create(limited)
		}
	}
	if err == nil {
		_ = r.Publisher.Event(ctx, publish.Event{
			About: owner.In(plan.Owners[0], g.Checks[0].Namespace), Type: corev1.EventTypeNormal, Reason: "RunnerCreated", Action: "Check", Throttled: true,
			Note: "Created the pod " + plan.Create + ", which stays and runs this check and those like it",
		})
	}
	if apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}

// explain looks for a preset that is at fault, but not at each poll.
func (r runners) explain(ctx context.Context, pod *corev1.Pod, f *diagnose.Finding) *v1.RunnerFault {
	key := string(pod.UID) + "/" + string(f.Cause)
	remembered, _ := r.faults.Get(key)
	fault, known := remembered.(*v1.RunnerFault)
	if known {
		return fault
	}
	fault = &v1.RunnerFault{Reason: string(f.Cause), Message: f.Message, Advice: f.Advice}
	if found := r.presetAtFault(ctx, pod); found != nil {
		fault = &v1.RunnerFault{Reason: string(found.Cause), Message: found.Message, Advice: found.Fix}
	}
	r.faults.Set(key, fault, time.Minute)
	return fault
}

func (r runners) setFault(ctx context.Context, checks []v1.SyntheticCheck, fault *v1.RunnerFault) error {
	for i := range checks {
		if resident.HasFault(&checks[i], fault) {
			continue
		}
		c := checks[i].DeepCopy()
		if err := r.Publisher.AmendCheck(ctx, c, func() { resident.SetFault(c, fault, r.Clock.Now()) }); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
