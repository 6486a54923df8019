package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Events are created one by one. A recorder would fold those with one reason into the first, whatever their messages,
// and may drop them.
//
// An Event about something that happened is always written. One about something that lasts has a Key and a Since, and
// is left out if that has been reported since it began, by this replica or by an earlier leader.

// Event is one to be written. Its note may hold other people's text.
type Event struct {
	About                      corev1.ObjectReference
	Related                    *corev1.ObjectReference
	Type, Reason, Action, Note string
	// Key tells apart the lasting things that one object may have under one reason. Since is when this one began.
	Key   string
	Since time.Time
	// Throttled marks one that others can cause at any rate, about ever new objects. Past a rate, those are dropped.
	Throttled bool
	// Counter, unless it is nil, counts the Event if that is no repeat.
	Counter prometheus.Counter
}

// maxReports bounds the memory of what has been reported. To forget costs one repeated Event.
const maxReports = 20_000

// key is short, since it is kept in memory and in the Event.
func (e Event) key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{e.About.Kind, e.About.Namespace, e.About.Name, string(e.About.UID), e.Reason, e.Key}))
	return hex.EncodeToString(sum[:8])
}

// IsRepeat reports whether an Event would be left out.
func (p *Publisher) IsRepeat(e Event) bool {
	if e.Key == "" {
		return false
	}
	key := e.key()
	remembered, _ := p.reports.Get(key)
	if last, known := remembered.(time.Time); known && !last.Before(e.Since) {
		return true
	}
	return slices.ContainsFunc(p.stored(e.About.Namespace)(e.About.Kind, e.About.Name), func(old *event.Event) bool {
		// Release 0.1.0 wrote no keys.
		return old.Ours && old.Reason == e.Reason && old.UID == e.About.UID && (old.Key == key || old.Key == "") && !old.Last.Before(e.Since)
	})
}

// Event writes and logs an Event, unless it is a repeat. It logs its error too, so only a caller that would try again
// needs to look at that.
func (p *Publisher) Event(ctx context.Context, e Event) error {
	if !p.IsRepeat(e) {
		if err := p.create(ctx, e); err != nil {
			return err
		}
	}
	// A repeat counts as a report, so that a trouble which passes from pod to pod stays one trouble.
	if e.Key != "" {
		p.reports.Add(e.key(), p.clock.Now())
	}
	return nil
}

func (p *Publisher) create(ctx context.Context, e Event) error {
	accepted := !e.Throttled || p.throttle.TryAccept()
	if !accepted {
		return nil
	}
	log := ctrl.LoggerFrom(ctx).WithValues("reason", e.Reason, "about", e.About.Kind+"/"+e.About.Name, "in", e.About.Namespace)
	log.Info(e.Note)
	if e.Counter != nil {
		e.Counter.Inc()
	}
	object := &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(e.About.Namespace, metav1.NamespaceDefault), GenerateName: "podsteward-" + strings.ToLower(e.Reason) + "-"},
		EventTime:  metav1.NewMicroTime(p.clock.Now()),
		Regarding:  e.About, Related: e.Related, Type: e.Type, Reason: e.Reason, Action: e.Action, Note: text.Message(e.Note),
		ReportingController: v1.EventSource, ReportingInstance: p.Instance,
	}
	if e.Key != "" {
		object.Annotations = map[string]string{event.KeyAnnotation: e.key()}
	}
	// What has been done is recorded even if the replica is shutting down.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	err := p.client.Create(ctx, object)
	// A namespace that is being deleted takes no Events, and needs none.
	if err == nil || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) || apierrors.IsNotFound(err) {
		return nil
	}
	log.Error(err, "Could not write an Event")
	return err
}

// About refers to an object.
func About(kind schema.GroupVersionKind, object metav1.Object) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
	}
}
