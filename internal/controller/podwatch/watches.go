package podwatch

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	ctrlevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/state"
)

// debounce gathers the changes of many pods into one reconcile.
const debounce = time.Second

func request(namespace string) ctrl.Request {
	return ctrl.Request{NamespacedName: types.NamespacedName{Name: namespace}}
}

// pauseAfter spaces the reports of a namespace by what one takes. With thousands of pods that are starting, one a second
// would keep a core busy, and the webhooks would wait for it.
func pauseAfter(took time.Duration) time.Duration {
	const share, longest = 100, 5 * time.Second
	return min(max(share*took, debounce), longest)
}

func (c *Controller) soon(queue state.Queue, namespace string) {
	remembered, _ := c.last.Load(namespace)
	last, _ := remembered.(memory)
	queue.AddAfter(request(namespace), max(last.pause, debounce))
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	itsNamespace := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		return []ctrl.Request{request(object.GetNamespace())}
	})
	b := ctrl.NewControllerManagedBy(manager).Named("podwatch").
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Watches(&v1.PodWatch{}, itsNamespace, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1.HookRun{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e ctrlevent.CreateEvent, queue state.Queue) {
				c.soon(queue, e.Object.GetNamespace())
			},
			UpdateFunc: func(_ context.Context, e ctrlevent.UpdateEvent, queue state.Queue) {
				c.soon(queue, e.ObjectNew.GetNamespace())
			},
			DeleteFunc: func(_ context.Context, e ctrlevent.DeleteEvent, queue state.Queue) {
				c.soon(queue, e.Object.GetNamespace())
			},
		}).
		Watches(&corev1.Node{}, handler.Funcs{UpdateFunc: c.nodeChanged}).
		WatchesRawSource(c.Pods.Source(func(pod *kubepod.Pod, queue state.Queue) { c.soon(queue, pod.Namespace) })).
		WatchesRawSource(c.Events.Source(c.eventSeen)).
		WatchesRawSource(c.Coverage.MissedChanged(c.soon)).
		WatchesRawSource(source.Func(func(ctx context.Context, queue state.Queue) error {
			err := errors.Join(c.Pods.WaitForSync(ctx), c.Events.WaitForSync(ctx))
			namespaces := append(c.Pods.Namespaces(), c.Events.RefusedIn()...)
			c.Broken.Await(namespaces)
			c.Reports.Await(namespaces)
			for _, namespace := range namespaces {
				queue.Add(request(namespace))
			}
			return err
		}))
	for _, kind := range owners.Watched {
		b = b.Watches(owners.Metadata(kind), handler.Funcs{
			UpdateFunc: func(_ context.Context, e ctrlevent.UpdateEvent, queue state.Queue) {
				c.workloadChanged(e.ObjectNew, queue)
			},
			DeleteFunc: func(_ context.Context, e ctrlevent.DeleteEvent, queue state.Queue) {
				c.workloadChanged(e.Object, queue)
			},
		})
	}
	return b.Complete(c)
}

func (c *Controller) eventSeen(namespace string, e *event.Event, queue state.Queue) {
	if pod := c.Pods.Get(namespace, e.Name); e.Reason == event.FailedCreate || (pod != nil && pod.Symptoms != nil) {
		c.soon(queue, namespace)
	}
}

func (c *Controller) workloadChanged(workload client.Object, queue state.Queue) {
	if len(c.Events.Refusals(workload.GetNamespace())) > 0 {
		c.soon(queue, workload.GetNamespace())
	}
}

func (c *Controller) nodeChanged(_ context.Context, e ctrlevent.UpdateEvent, queue state.Queue) {
	before, _ := e.ObjectOld.(*corev1.Node)
	after, _ := e.ObjectNew.(*corev1.Node)
	if reflect.DeepEqual(diagnose.NodeOf(before), diagnose.NodeOf(after)) {
		return
	}
	for _, namespace := range c.Pods.Namespaces() {
		if slices.ContainsFunc(c.Pods.In(namespace), func(pod *kubepod.Pod) bool { return pod.Symptoms != nil && pod.Symptoms.NodeName == after.Name }) {
			c.soon(queue, namespace)
		}
	}
}
