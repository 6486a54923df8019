package event

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func TestTimesComeFromWhicheverAPIWroteTheEvent(t *testing.T) {
	at := func(seconds int64) metav1.Time { return metav1.Unix(seconds, 0) }
	for name, c := range map[string]struct {
		event       corev1.Event
		first, last int64
	}{
		"core":          {corev1.Event{FirstTimestamp: at(1), LastTimestamp: at(5)}, 1, 5},
		"only a last":   {corev1.Event{LastTimestamp: at(5)}, 5, 5},
		"events.k8s.io": {corev1.Event{EventTime: metav1.MicroTime(at(2))}, 2, 2},
		"a series":      {corev1.Event{EventTime: metav1.MicroTime(at(2)), Series: &corev1.EventSeries{LastObservedTime: metav1.MicroTime(at(9))}}, 2, 9},
		"none":          {corev1.Event{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: at(3)}}, 3, 3},
	} {
		e := FromCore(&c.event)
		require.Equal(t, []int64{c.first, c.last}, []int64{e.First.Unix(), e.Last.Unix()}, name)
	}
}

func TestOnlyOurOwnEventsHaveAKey(t *testing.T) {
	e := &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{KeyAnnotation: "k"}}, Note: "(combined from similar events): no",
		Regarding: corev1.ObjectReference{Kind: "Pod", Name: "web", FieldPath: "spec.containers{app}"}, ReportingController: "kubelet",
	}
	require.Equal(t, Event{Kind: "Pod", Name: "web", Container: "app", Message: "no", Warning: true}, FromEventsAPI(e))
	e.ReportingController = v1.EventSource
	require.Equal(t, Event{Kind: "Pod", Name: "web", Container: "app", Message: "no", Warning: true, Ours: true, Key: "k"}, FromEventsAPI(e))
}
