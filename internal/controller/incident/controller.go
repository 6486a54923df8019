// Package incident is the controller that opens and ends incidents, and sends their notices. Its decisions are in internal/incident.
package incident

import (
	"context"
	"errors"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/publish/notify"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller has one request, for the whole cluster.
type Controller struct {
	incident.Policy
	// Namespace is the operator's. Labels are the keys of those that are copied.
	Namespace string
	Labels    []string
	Receivers []notify.Receiver
	// Kinds are those whose jobs are on.
	Kinds []Kind

	Client  client.Client
	Live    client.Reader
	Clock   clock.Clock
	Reports *state.Reports

	book book
}

const (
	debounce = time.Second
	// lookAgain is for the silences that end, and for a ledger that could not be written.
	lookAgain = 10 * time.Second
)

// Register adds the controller to a manager, with a sender for each receiver.
func (c *Controller) Register(m ctrl.Manager) error {
	c.book = book{client: c.Client, live: c.Live, namespace: c.Namespace, news: map[string]chan struct{}{}}
	soon := func(queue state.Queue) { queue.AddAfter(ctrl.Request{}, debounce) }
	b := ctrl.NewControllerManagedBy(m).Named("incident").WatchesRawSource(c.Reports.Source(soon))
	// Healthy objects, which are nearly all, cost no pass.
	note := func(queue state.Queue, objects ...client.Object) {
		for _, object := range objects {
			if bearsOnIncidents(object, c.Clock.Now()) {
				soon(queue)
			}
		}
	}
	for _, kind := range c.Kinds {
		b = b.Watches(kind.Object, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, queue state.Queue) { note(queue, e.Object) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue state.Queue) { note(queue, e.ObjectOld, e.ObjectNew) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue state.Queue) { note(queue, e.Object) },
		})
	}
	err := errors.Join(b.Complete(c), m.Add(&publish.Collector{Name: "podsteward_incidents", Series: func(out publish.Scrape) { c.book.view(out.Incidents) }}))
	for _, receiver := range c.Receivers {
		c.book.news[receiver.Name()] = make(chan struct{}, 1)
		err = errors.Join(err, m.Add(manager.RunnableFunc((&sender{receiver, &c.book, c.Clock}).run)))
	}
	return err
}

// Reconcile stores what has changed, and then lets the senders know.
func (c *Controller) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	now, view := c.Clock.Now(), c.Reports.View()
	var err error
	if view.Sightings, err = c.sightings(ctx, now); err != nil {
		return ctrl.Result{}, err
	}
	if err := c.book.open(ctx); err != nil {
		return ctrl.Result{}, err
	}
	var plan incident.Plan
	c.book.change(func(l *incident.Ledger) { plan = l.Next(view, c.Policy, now) })
	timer := requeue.Timer{Now: now, Next: plan.Next}
	labelled, complete := c.label(ctx, plan.Open)
	c.book.change(func(l *incident.Ledger) {
		for _, i := range labelled {
			l.Add(i, now)
		}
	})
	// What they explain is now no longer the concern of others.
	if len(labelled) > 0 || !complete {
		timer.RequeueAfter(debounce)
	}
	if saved := c.book.save(ctx); !saved || len(view.Sightings) > 0 {
		timer.RequeueAfter(lookAgain)
	}
	c.book.announce()
	return ctrl.Result{RequeueAfter: requeue.After(timer.Next, c.Clock.Now())}, nil
}
