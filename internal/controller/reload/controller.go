// Package reload is the controller that keeps a Reload for each workload that has opted in, and tells repair which to
// restart. Its decisions are in internal/reload.
package reload

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/contents"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/reload"
	"github.com/podsteward/podsteward/internal/state"
)

var kinds = []schema.GroupVersionKind{workload.Deployment, workload.StatefulSet, workload.DaemonSet}

// lookAgain is for what no watch tells of: repair's word on a restart, and sources while their watch does not work.
const lookAgain = 5 * time.Second

// Controller reconciles a namespace at a time.
type Controller struct {
	// AsReloader has Stakater Reloader's annotations count.
	AsReloader bool
	// HasherSecret holds the key for digests.
	HasherSecret types.NamespacedName

	Client    client.Client
	Clock     clock.PassiveClock
	Contents  *contents.Reader
	Presets   *state.Presets
	Pods      *state.Pods
	Sources   *state.Sources
	Restarts  *state.Restarts
	Publisher *publish.Publisher

	mu     sync.Mutex
	hasher reload.Hasher
	// memories has the namespaces in which a workload has opted in. One is never changed, only replaced.
	memories map[string]*memory
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	c.memories = map[string]*memory{}
	in := func(namespace string) ctrl.Request {
		return ctrl.Request{NamespacedName: types.NamespacedName{Namespace: namespace}}
	}
	optsIn := func(annotations map[string]string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(annotations)), reload.IsAnnotation)
	}
	b := ctrl.NewControllerManagedBy(manager).Named("reload").WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Watches(&v1.Reload{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request { return []ctrl.Request{in(o.GetNamespace())} })).
		WatchesRawSource(c.Pods.Source(func(pod *kubepod.Pod, queue state.Queue) {
			if c.memoryOf(pod.Namespace) != nil || pod.Annotations[v1.ReloadAnnotation] != "" || (c.AsReloader && optsIn(pod.Annotations)) {
				queue.AddAfter(in(pod.Namespace), state.Debounce)
			}
		})).
		// A change is recorded at once, since the pods that there are by then count as stale.
		WatchesRawSource(c.Sources.Source(func(namespace string, source kubepod.Source, queue state.Queue) {
			if m := c.memoryOf(namespace); m != nil && m.bearsOn(source) {
				queue.Add(in(namespace))
			}
		}))
	for _, kind := range kinds {
		b = b.Watches(owners.Metadata(kind), handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
			// Reloader's annotations may be on the pods alone.
			if optsIn(o.GetAnnotations()) || (c.AsReloader && c.memoryOf(o.GetNamespace()) == nil) {
				return []ctrl.Request{in(o.GetNamespace())}
			}
			return nil
		}))
	}
	return b.Complete(c)
}

// A pass is one reconcile.
type pass struct {
	*Controller
	requeue.Timer
	namespace string
	// known is from the last pass, and learnt for the next.
	known, learnt *memory
	// casualties is set only together with the restarts that are due.
	casualties []types.UID
}

// Reconcile records what has changed, and only then asks for restarts. After an error it asks for none.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	p := &pass{Controller: c, Timer: requeue.Timer{Now: c.Clock.Now()}, namespace: request.Namespace, known: c.memoryOf(request.Namespace), learnt: newMemory()}
	due, err := p.run(ctx)
	c.Restarts.Set(request.Namespace, due, p.casualties)
	if errors.Is(err, errLagging) {
		return ctrl.Result{RequeueAfter: state.Debounce}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: requeue.After(p.Next, c.Clock.Now())}, nil
}

// errLagging means that a cache has yet to catch up.
var errLagging = errors.New("a cache is behind")

func (p *pass) run(ctx context.Context) (due []*reload.Restart, err error) {
	workloads, err := p.gather(ctx)
	if err != nil {
		return nil, err
	}
	if len(workloads) == 0 {
		p.remember(p.namespace, nil)
		return nil, nil
	}
	hasher, err := p.hasherOnce(ctx)
	if err != nil {
		return nil, err
	}
	summaries, err := p.summarize(ctx, hasher, workloads)
	if err != nil {
		return nil, err
	}
	before := make([]*v1.Reload, len(workloads))
	for i, w := range workloads {
		before[i], w.Reload = w.Reload, w.DeepCopy()
	}
	p.RequeueAt(reload.Next(workloads, summaries, hasher.ID(), p.Now))
	var errs []error
	for i, w := range workloads {
		switch err := p.Publisher.StatusOver(before[i], w.Reload).Write(ctx, events(before[i], w.Reload)...); {
		case publish.IsStale(err):
			errs = append(errs, errLagging)
		case err != nil:
			errs = append(errs, err)
		case w.Restart != nil:
			due = append(due, w.Restart)
			p.RequeueAfter(lookAgain)
		}
	}
	// The status that could not be written may be the one that halts the others.
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	for _, w := range workloads {
		if w.Status.Root != nil {
			p.casualties = append(p.casualties, metav1.GetControllerOfNoCopy(w.Reload).UID)
		}
	}
	return due, nil
}

func (c *Controller) hasherOnce(ctx context.Context) (_ reload.Hasher, err error) {
	c.mu.Lock()
	hasher := c.hasher
	c.mu.Unlock()
	if hasher == nil {
		if hasher, err = contents.Hasher(ctx, c.Contents.Live, c.Client, c.HasherSecret); err != nil {
			return nil, err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.hasher = hasher
	}
	return hasher, nil
}
