// Package podwatch is the controller that reports stuck pods: in the status of PodWatches, in a metric and in Events.
//
// It works on one namespace at a time, from caches alone, so a stuck pod costs no request.
package podwatch

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles namespaces, one at a time. A request has only a name.
type Controller struct {
	*state.Evidence
	// StuckFor is the threshold for the metric and the Events.
	StuckFor  time.Duration
	Clock     clock.PassiveClock
	Publisher *publish.Publisher

	// last has what the next report needs, for each namespace. A new leader does without.
	last map[string]memory
}

type memory struct {
	loops  triage.Loops
	counts map[diagnose.Cause]int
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
	report := found.Report(c.StuckFor, c.last[namespace].loops)
	timer.RequeueAt(report.Next)

	for i, watch := range found.Watches {
		status := c.Publisher.Status(watch.Object)
		watch.Object.Status = report.Statuses[i]
		if failed := status.Write(ctx); publish.IsStale(failed) {
			timer.RequeueAfter(debounce)
		} else {
			err = errors.Join(err, failed)
		}
	}
	c.last[namespace] = memory{report.Loops, c.count(namespace, report.Stuck)}
	if len(found.Pods)+len(report.Stuck) == 0 {
		delete(c.last, namespace)
	}
	more, failed := c.announce(ctx, report.Stuck)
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
	return ctrl.Result{RequeueAfter: max(timer.Next.Sub(c.Clock.Now()), debounce)}, nil
}

func (c *Controller) count(namespace string, stuck []*triage.Trouble) map[diagnose.Cause]int {
	counts := map[diagnose.Cause]int{}
	for _, t := range stuck {
		counts[t.Cause]++
	}
	for cause, count := range counts {
		publish.StuckPods.WithLabelValues(namespace, string(cause)).Set(float64(count))
	}
	for cause := range c.last[namespace].counts {
		if counts[cause] == 0 {
			publish.StuckPods.DeleteLabelValues(namespace, string(cause))
		}
	}
	return counts
}

// announce puts one Event on a workload for each cause, for as long as some pod of it has that cause.
func (c *Controller) announce(ctx context.Context, stuck []*triage.Trouble) (more bool, err error) {
	fresh := 0
	for _, group := range triage.Groups(stuck) {
		cause := string(group[0].Cause)
		e := publish.Event{
			About: group[0].Workload(), Type: corev1.EventTypeWarning, Reason: "PodStuck", Action: "Diagnose", Note: cause + ": " + group.Summary(),
			Key: cause, Since: group[0].Since.Time,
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
