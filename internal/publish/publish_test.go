package publish

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

type fixture struct {
	client.Client
	t     *testing.T
	clock *clocktesting.FakeClock
}

func newFixture(t *testing.T, objects ...client.Object) fixture {
	c := fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(objects...).WithStatusSubresource(objects...).Build()
	return fixture{c, t, clocktesting.NewFakeClock(time.Unix(1000, 0))}
}

func (f fixture) events() (events []*event.Event) {
	var stored eventsv1.EventList
	require.NoError(f.t, f.List(f.t.Context(), &stored))
	for i := range stored.Items {
		events = append(events, new(event.FromEventsAPI(&stored.Items[i])))
	}
	return events
}

// replica has no memory of any other. A leader has the cache of Events.
func (f fixture) replica(leads bool) *Publisher {
	return New(f, f, f.clock, "replica", func(string) event.Lookup {
		return func(string, string) []*event.Event {
			return slices.DeleteFunc(f.events(), func(*event.Event) bool { return !leads })
		}
	})
}

func TestWhatLastsIsReportedOnceSinceItBegan(t *testing.T) {
	f := newFixture(t)
	first, second := f.replica(false), f.replica(true)
	for _, step := range []struct {
		name    string
		by      *Publisher
		key     string
		since   int64
		written bool
	}{
		{"at 1010 it is new", first, "a", 1000, true},
		{"at 1020 it is a repeat", first, "a", 1000, false},
		{"at 1030 it has passed to a pod from before the repeat", first, "a", 1015, false},
		{"at 1040 another is new", first, "b", 1000, true},
		{"at 1050 a new leader finds the Event", second, "b", 1000, false},
		{"at 1060 it has ended and begun again", second, "b", 1055, true},
		{"what happens is always written", second, "", 0, true},
		{"and again", second, "", 0, true},
	} {
		f.clock.Step(10 * time.Second)
		before := len(f.events())
		require.NoError(t, step.by.Event(t.Context(), Event{Reason: "Stuck", Key: step.key, Since: time.Unix(step.since, 0)}))
		require.Equal(t, step.written, len(f.events()) > before, step.name)
	}
}

func TestAFloodIsThrottled(t *testing.T) {
	f := newFixture(t)
	p := f.replica(false)
	for range 60 {
		require.NoError(t, p.Event(t.Context(), Event{Throttled: true}))
	}
	require.Len(t, f.events(), 50)
}

func TestEventsFollowOnlyAStatusThatWasStored(t *testing.T) {
	object := &v1.PodRetention{ObjectMeta: metav1.ObjectMeta{Name: "r"}}
	f := newFixture(t, object)
	require.NoError(t, f.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	p, stale, version := f.replica(false), object.DeepCopy(), object.ResourceVersion
	status, staleStatus := p.Status(object), p.Status(stale)

	require.NoError(t, status.Write(t.Context(), Event{Reason: "Unchanged"}))
	require.Equal(t, version, object.ResourceVersion)
	for range 2 {
		object.Status.Removed++
		require.NoError(t, status.Write(t.Context(), Event{Reason: "Changed"}))
	}
	stale.Status.Removed = 7
	require.True(t, IsStale(staleStatus.Write(t.Context(), Event{Reason: "Lost"})))
	require.Len(t, f.events(), 2)

	require.NoError(t, p.Amend(t.Context(), stale, func() error {
		stale.Status.Removed += 10
		// The first time, this write comes in between.
		object.Status.Removed = 3
		return status.Write(t.Context())
	}))
	require.EqualValues(t, 13, stale.Status.Removed)
}
