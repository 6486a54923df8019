package wait

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// read takes one look at a target. The workload comes first, so that nothing else is older than it.
func (w *waiter) read(ctx context.Context, from client.Reader, t *tracker) (o observation, err error) {
	key, in := client.ObjectKey{Namespace: t.Namespace, Name: t.Target.Name}, client.InNamespace(t.Namespace)
	object, err := workloads.Blank(t.Target.Kind.GroupKind())
	if err != nil {
		return o, err
	}
	if err := from.Get(ctx, key, object); isGone(err) {
		return w.readRemains(ctx, t)
	} else if err != nil {
		return o, err
	}
	selector, err := metav1.LabelSelectorAsSelector(selectorOf(object))
	if err != nil {
		return o, err
	}
	w.selectors[t.Target] = selector

	var sets appsv1.ReplicaSetList
	var revisions appsv1.ControllerRevisionList
	var pods corev1.PodList
	lists := []client.ObjectList{&pods}
	if t.Target.Kind == workload.Deployment {
		lists = append(lists, &sets)
	} else if t.Target.Kind != workload.Job {
		lists = append(lists, &revisions)
	}
	for _, into := range lists {
		if err := from.List(ctx, into, in, client.MatchingLabelsSelector{Selector: selector}); err != nil {
			return o, err
		}
	}
	o = observation{object: object, sets: sets.Items, revisions: revisions.Items, pods: pods.Items}
	if hook.NameOf(object) == "" || !slices.Contains(hook.Kinds, t.Target.Kind) {
		return o, nil
	}
	return w.readHooks(ctx, from, t, o)
}

// errChanged means that a look is of two generations of a workload, and must be taken again.
var errChanged = errors.New("it changed while it was read")

func (w *waiter) readHooks(ctx context.Context, from client.Reader, t *tracker, o observation) (observation, error) {
	r, err := rollouts.Read(ctx, from, t.Target.Kind, client.ObjectKeyFromObject(o.object))
	switch {
	case meta.IsNoMatchError(err) && t.Run == nil:
		w.warnings.Add(t.Object + " names a RolloutHook, but podsteward is not installed in this cluster, so no hooks run")
		return o, nil
	case isGone(err):
		return o, errChanged
	case err != nil:
		return o, fmt.Errorf("reading the hooks of %s: %w", t.Object, err)
	case r.Workload.GetUID() != o.object.GetUID() || r.Workload.GetGeneration() != o.object.GetGeneration():
		return o, errChanged
	}
	o.hooks = r.Rollout
	if run := r.Current(); run != nil && run.Status.Phase == v1.HookFailed {
		// Whoever may not read the hook is told of the failure.
		o.definition, err = rollouts.ReadHook(ctx, from, o.object)
		err = w.warnings.Without(err, "get RolloutHooks", "a failed step counts although it may have been changed")
	}
	return o, err
}

// readRemains is for a workload that has gone.
func (w *waiter) readRemains(ctx context.Context, t *tracker) (observation, error) {
	if t.Target.Kind != workload.Job || t.uid == "" {
		return observation{}, nil
	}
	var events corev1.EventList
	err := w.Reader.List(ctx, &events, client.InNamespace(t.Namespace), client.MatchingFields{"involvedObject.uid": string(t.uid)})
	return observation{events: events.Items}, w.warnings.Without(err, "list Events", "the end of a Job that has been removed is unknown")
}

// isGone tells a missing object from an API server that does not serve its kind yet.
func isGone(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

func selectorOf(object client.Object) *metav1.LabelSelector {
	switch w := object.(type) {
	case *appsv1.Deployment:
		return w.Spec.Selector
	case *appsv1.StatefulSet:
		return w.Spec.Selector
	case *appsv1.DaemonSet:
		return w.Spec.Selector
	case *batchv1.Job:
		return w.Spec.Selector
	}
	return nil
}
