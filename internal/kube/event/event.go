// Package event reads the Events of both APIs into one small form.
package event

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Event is what diagnosis needs of an Event of either API.
type Event struct {
	Kind, Name string
	UID        types.UID
	// Container is empty if the Event names none.
	Container       string
	Reason, Message string
	Warning         bool
	// Ours marks podsteward's own Events, which are never evidence.
	Ours bool
	// Key says which lasting trouble one of ours reports.
	Key         string
	First, Last time.Time
}

// KeyAnnotation holds the Key.
const KeyAnnotation = "podsteward.io/event-key"

// Lookup returns the Events about an object of one namespace, in any order.
type Lookup func(kind, name string) []*Event

// Selector leaves out the commonest Events that diagnosis has no use for. Both APIs take it.
var Selector = fields.ParseSelectorOrDie(
	"reason!=Scheduled,reason!=Created,reason!=Started,reason!=SuccessfulCreate,reason!=SuccessfulDelete,reason!=ScalingReplicaSet")

// ClaimKind is the one kind besides pods and their controllers whose Events are evidence.
const ClaimKind = "PersistentVolumeClaim"

// FromCore reads a core Event. Which of its times are set depends on the API through which it was written.
func FromCore(e *corev1.Event) Event {
	event := Event{
		Kind: e.InvolvedObject.Kind, Name: e.InvolvedObject.Name, UID: e.InvolvedObject.UID,
		Reason: e.Reason, Warning: e.Type != corev1.EventTypeNormal, Ours: e.ReportingController == v1.EventSource,
		Message: text.Abridge(strings.TrimPrefix(e.Message, "(combined from similar events): "), text.MaxInput),
		First:   cmp.Or(e.FirstTimestamp.Time, e.EventTime.Time, e.LastTimestamp.Time, e.CreationTimestamp.Time),
	}
	series := ptr.Deref(e.Series, corev1.EventSeries{})
	event.Last = slices.MaxFunc([]time.Time{event.First, e.LastTimestamp.Time, series.LastObservedTime.Time}, time.Time.Compare)
	if event.Ours {
		event.Key = e.Annotations[KeyAnnotation]
	}
	// As in spec.containers{app}.
	if _, name, ok := strings.Cut(e.InvolvedObject.FieldPath, "{"); ok {
		event.Container = strings.TrimSuffix(name, "}")
	}
	return event
}

// FromEventsAPI reads an Event of events.k8s.io.
func FromEventsAPI(e *eventsv1.Event) Event {
	core := &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Reason: e.Reason, Message: e.Note, Type: e.Type,
		FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp, EventTime: e.EventTime,
		ReportingController: e.ReportingController,
	}
	if e.Series != nil {
		core.Series = &corev1.EventSeries{LastObservedTime: e.Series.LastObservedTime}
	}
	return FromCore(core)
}

// FailedCreate is the reason that every built-in controller gives when the API server refuses its pod.
const FailedCreate = "FailedCreate"
