// Package podwatch is the controller that reports stuck pods: in the status of PodWatches, in a metric and in Events.
//
// It finds a namespace's stuck pods from caches alone. Only the search for their roots (roots.go) asks the API server,
// and schedule.go says when.
package podwatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles namespaces. A request has only a name.
type Controller struct {
	*state.Evidence
	// StuckFor is the threshold for the metric and the Events.
	StuckFor  time.Duration
	Clock     clock.PassiveClock
	Publisher *publish.Publisher
	Roots     state.Roots
	// Broken is told which workloads go back to a preset.
	Broken *state.Broken
	// Reports is told what people are to hear of.
	Reports *state.Reports

	// last has the memory of each namespace. A new leader does without.
	last  sync.Map
	turns turns
}

// memory is what the next report needs.
type memory struct {
	search search
	loops  triage.Loops
	counts map[diagnose.Cause]int
	// pause is the least time until the next report.
	pause time.Duration
}

const (
	// retryAfter replaces the queue's own pause after errors, which grows to many minutes and would make a threshold late.
	retryAfter = 5 * time.Second
	// maxEvents in one reconcile keeps a namespace with thousands of bare pods from holding up the others.
	maxEvents = 100
)

// Reconcile reports on a namespace, and asks to be called again when time alone would change the report.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	namespace, timer := request.Name, requeue.Timer{Now: c.Clock.Now()}
	source, complete := c.In(namespace)
	if !complete {
		return ctrl.Result{RequeueAfter: debounce}, nil
	}
	found, err := evidence.Gather(ctx, source, namespace, timer.Now)
	remembered, _ := c.last.Load(namespace)
	last, _ := remembered.(memory)
	report := found.Report(c.StuckFor, last.loops)
	pause := pauseAfter(c.Clock.Since(timer.Now))
	timer.RequeueAt(report.Next)
	troubles := troubleSetOf(report.Due)
	searched := c.search(ctx, found, report, troubles, last.search, &timer)
	if ctx.Err() != nil {
		// A leader that is leaving must not take away the roots that it could not look for.
		return ctrl.Result{}, nil //nolint:nilerr // Nothing has gone wrong.
	}
	roots := searched.roots.Explain(report.Due)
	awaited := func(t *triage.Trouble) bool {
		return troubles.has(triage.Group{t}) && searched.awaits(triage.Group{t}, timer.Now)
	}
	// An earlier leader's roots stay until this one has its own.
	takingOver := !searched.known && slices.ContainsFunc(report.Due, awaited)

	for i, watch := range found.Watches {
		if takingOver && len(watch.Object.Status.Roots) > 0 {
			continue
		}
		status := c.Publisher.Status(watch.Object)
		watch.Object.Status = roots.Status(watch, report.Watched[i], timer.Now)
		if failed := status.Write(ctx); publish.IsStale(failed) {
			timer.RequeueAfter(debounce)
		} else {
			err = errors.Join(err, failed)
		}
	}
	if !takingOver {
		c.Broken.Set(namespace, roots.Broken(report.Due))
	}
	c.Reports.Set(namespace, incident.OfNamespace(found, report, roots, searched.covers))
	c.last.Store(namespace, memory{searched, report.Loops, count(namespace, roots.Correct(report.Stuck), last.counts), pause})
	if len(found.Pods)+len(report.Due) == 0 {
		c.last.Delete(namespace)
	}
	more, failed := c.announce(ctx, slices.DeleteFunc(report.Stuck, awaited), roots)
	if more {
		timer.RequeueAfter(debounce)
	}
	if err := errors.Join(err, failed); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "The report is incomplete")
		timer.RequeueAfter(retryAfter)
	}
	if timer.Next.IsZero() {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{RequeueAfter: max(timer.Next.Sub(c.Clock.Now()), pause)}, nil
}

func count(namespace string, stuck []*triage.Trouble, before map[diagnose.Cause]int) map[diagnose.Cause]int {
	counts := map[diagnose.Cause]int{}
	for _, t := range stuck {
		counts[t.Cause]++
	}
	for cause, count := range counts {
		publish.StuckPods.WithLabelValues(namespace, string(cause)).Set(float64(count))
	}
	for cause := range before {
		if counts[cause] == 0 {
			publish.StuckPods.DeleteLabelValues(namespace, string(cause))
		}
	}
	return counts
}

// announce puts one Event on a workload for each cause and root, for as long as some pod of it has those.
func (c *Controller) announce(ctx context.Context, stuck []*triage.Trouble, roots tenant.Explanation) (more bool, err error) {
	fresh := 0
	for _, group := range triage.Groups(roots.Correct(stuck)) {
		note, key := roots.Note(group)
		e := publish.Event{
			About: group[0].Workload(), Type: corev1.EventTypeWarning, Reason: "PodStuck", Action: "Diagnose", Note: note,
			Key: key, Since: group[0].Since.Time,
		}
		repeat := c.Publisher.IsRepeat(e)
		if !repeat {
			fresh++
		}
		if repeat || fresh <= maxEvents {
			err = cmp.Or(c.Publisher.Event(ctx, e), err)
		}
	}
	return fresh > maxEvents, err
}
