// Package podwatch is the controller that reports stuck pods: in the status of PodWatches, in a metric and in Events.
//
// It works on one namespace at a time, from caches alone, so a stuck pod costs no request.
package podwatch

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles namespaces, one at a time. A request has only a name.
type Controller struct {
	// StuckFor is the threshold for the metric and the Events.
	StuckFor time.Duration

	Client    client.Client
	Live      client.Reader
	Clock     clock.PassiveClock
	Owners    *owners.Reader
	Census    *state.Coverage
	Pods      *state.Pods
	Events    *state.Events
	Publisher *publish.Publisher

	memories map[string]*memory
}

// memory is what the last pass over a namespace left for the next. A new leader does without.
type memory struct {
	suspects map[suspectKey]triage.Suspect
	loops    map[types.UID]time.Time
	told     map[triage.GroupKey]bool
	counts   map[diagnose.Cause]int
}

// A pass is one look at a namespace.
type pass struct {
	*Controller
	namespace string
	requeue.Timer
	last, next *memory
}

// Reconcile reports on a namespace, and asks to be called again when time alone would change the report.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var list v1.PodWatchList
	if err := c.Client.List(ctx, &list, client.InNamespace(request.Name)); err != nil {
		return ctrl.Result{}, err
	}
	watches := triage.Compile(list.Items)
	p := &pass{Controller: c, namespace: request.Name, Timer: requeue.Timer{Now: c.Clock.Now()}, last: c.memories[request.Name], next: &memory{}}
	if p.last == nil {
		p.last = &memory{loops: p.storedLoops(list.Items)}
	}
	scene, err := p.scene(ctx)
	if scene == nil {
		return ctrl.Result{RequeueAfter: debounce}, nil
	}
	troubles := slices.DeleteFunc(scene.Troubles(ctx), func(t *triage.Trouble) bool { return t.Replaced })
	p.steady(troubles)

	for _, watch := range watches {
		selected := slices.DeleteFunc(slices.Clone(troubles), func(t *triage.Trouble) bool { return !watch.Selects(t) })
		stuck := p.stuck(selected, watch.StuckFor, func(*triage.Trouble) []diagnose.Rule { return watch.Rules })
		err = errors.Join(err, p.writeStatus(ctx, watch, stuck))
	}
	stuck := p.stuck(troubles, c.StuckFor, watches.Rules)
	p.publish(stuck)
	p.announce(ctx, stuck)

	if c.memories[p.namespace] = p.next; len(troubles) == 0 && len(p.next.suspects) == 0 {
		delete(c.memories, p.namespace)
	}
	if err != nil {
		// The queue's own pause after errors grows to many minutes, and would make a threshold late.
		ctrl.LoggerFrom(ctx).Error(err, "The report is incomplete")
		p.RequeueAfter(retryAfter)
	}
	result := requeue.Result(p.Next, c.Clock.Now())
	if !result.IsZero() {
		result.RequeueAfter = max(result.RequeueAfter, debounce)
	}
	return result, nil
}

const retryAfter = 5 * time.Second

// stuck returns the troubles that are due.
func (p *pass) stuck(troubles []*triage.Trouble, stuckFor time.Duration, rules func(*triage.Trouble) []diagnose.Rule) []*triage.Trouble {
	var stuck []*triage.Trouble
	for _, t := range troubles {
		t = t.With(rules(t), nil)
		p.RequeueAt(t.Until)
		if p.Reached(t.Due(stuckFor)) {
			stuck = append(stuck, t)
		}
	}
	return stuck
}

// scene returns nil until it is known which pods missed a preset. With an error, the scene is still good to use.
func (p *pass) scene(ctx context.Context) (*triage.Scene, error) {
	missed, known := p.Census.MissedIn(p.namespace)
	if !known {
		return nil, nil
	}
	suspects, err := p.suspects(ctx)
	return &triage.Scene{
		Namespace: p.namespace, Now: p.Now, Pods: p.Pods.In(p.namespace), Events: p.Events.In(p.namespace), Owners: p.Owners, Suspects: suspects,
		Missed: func(pod *kubepod.Pod) []diagnose.Preset { return triage.Lacked(missed[pod.UID]) },
		Node: func(name string) *diagnose.Node {
			var node corev1.Node
			if p.Client.Get(ctx, client.ObjectKey{Name: name}, &node) != nil {
				return nil
			}
			return diagnose.NodeOf(&node)
		},
	}, err
}
