package dump

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

func dumpOf(t *testing.T, documents ...string) *Dump {
	t.Helper()
	d := New(nil, scheme.New())
	require.NoError(t, manifest.Scan("f", strings.NewReader(strings.Join(documents, "\n---\n")), d.Add))
	return d
}

func pod(namespace, name, app string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s, labels: {app: %s}}}", namespace, name, app)
}

func TestListFiltersAndTheLaterOfTwoObjectsWins(t *testing.T) {
	d := dumpOf(t, pod("a", "one", "old"), pod("a", "two", "web"), pod("b", "one", "web"), pod("a", "one", "new"))
	for want, options := range map[string][]client.ListOption{
		"a/two:web b/one:web a/one:new": nil,
		"a/two:web a/one:new":           {client.InNamespace("a")},
		"a/two:web b/one:web":           {client.MatchingLabels{"app": "web"}},
		"a/two:web":                     {client.Limit(1)},
		"":                              {client.MatchingLabels{"app": "old"}},
	} {
		partial := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
		for _, into := range []client.ObjectList{&corev1.PodList{}, partial} {
			require.NoError(t, d.List(t.Context(), into, options...))
			var got []string
			require.NoError(t, meta.EachListItem(into, func(item runtime.Object) error {
				o := item.(client.Object)
				got = append(got, client.ObjectKeyFromObject(o).String()+":"+o.GetLabels()["app"])
				return nil
			}))
			require.Equal(t, want, strings.Join(got, " "))
		}
	}
	var got corev1.Pod
	require.NoError(t, d.Get(t.Context(), client.ObjectKey{Namespace: "a", Name: "one"}, &got))
	require.Equal(t, "new", got.Labels["app"])
}

func TestWhatADumpLacksIsNotSavedRatherThanNotFound(t *testing.T) {
	d := dumpOf(t, pod("a", "one", "web"))
	require.ErrorIs(t, d.Get(t.Context(), client.ObjectKey{Namespace: "b", Name: "one"}, &corev1.Pod{}), ErrNotSaved)
	require.ErrorIs(t, d.Get(t.Context(), client.ObjectKey{Name: "one"}, &corev1.Node{}), ErrNotSaved)
}

func TestEventsWithOneNameAreAllKept(t *testing.T) {
	var events corev1.EventList
	require.NoError(t, dumpOf(t, "{apiVersion: v1, kind: EventList, items: [{reason: A}, {reason: B}]}").List(t.Context(), &events))
	require.Len(t, events.Items, 2)
}

func TestObjectsComeBackFromCompressedBlocksInAnyOrder(t *testing.T) {
	const count = 1200
	documents, filling := make([]string, count), strings.Repeat("x", 4*blockSize/count)
	for i := range documents {
		documents[i] = fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p%d"}, "spec": {"hostname": "%s%[1]d"}}`, i, filling)
	}
	d, listed := dumpOf(t, documents...), 0
	require.NoError(t, list.Each(t.Context(), d, &corev1.PodList{}, func(pod *corev1.Pod) error {
		var other corev1.Pod
		require.NoError(t, d.Get(t.Context(), client.ObjectKey{Name: fmt.Sprint("p", count-1-listed)}, &other))
		require.Equal(t, fmt.Sprint(filling, listed), pod.Spec.Hostname)
		require.Equal(t, fmt.Sprint(filling, count-1-listed), other.Spec.Hostname)
		listed++
		return nil
	}))
	require.Equal(t, count, listed)
}

func TestAnObjectThatDoesNotDecodeIsNamedWithItsLine(t *testing.T) {
	d := dumpOf(t, pod("a", "one", "web"), "{apiVersion: v1, kind: Pod, metadata: {name: bad}, spec: {hostname: 1}}")
	require.ErrorContains(t, d.List(t.Context(), &corev1.PodList{}), "f:3: Pod/bad: spec.hostname must be a string")
}

func TestTheNewestTimeIsOfSomethingThatHasHappened(t *testing.T) {
	for fields, want := range map[string]string{
		"metadata: {creationTimestamp: @10:00:00Z}":                                          "10:00:00",
		"metadata: {managedFields: [{time: @10:01:00Z}]}":                                    "10:01:00",
		"metadata: {deletionTimestamp: @10:02:30Z, deletionGracePeriodSeconds: 30}":          "10:02:00",
		"lastTimestamp: @10:03:00Z":                                                          "10:03:00",
		"series: {lastObservedTime: @10:04:00.000000Z}":                                      "10:04:00",
		"status: {conditions: [{lastHeartbeatTime: @10:05:00Z}]}":                            "10:05:00",
		"status: {containerStatuses: [{lastState: {terminated: {finishedAt: @10:06:00Z}}}]}": "10:06:00",
		"status: {notAfter: @23:00:00Z}":                                                     "09:00:00",
	} {
		documents := "apiVersion: v1\nkind: A\n" + fields + "\n---\n{apiVersion: v1, kind: A, eventTime: @09:00:00Z}"
		d := dumpOf(t, strings.ReplaceAll(documents, "@", "2030-01-01T"))
		require.Equal(t, want, Newest(d).UTC().Format(time.TimeOnly), fields)
	}
}

func TestKindsComeFromObjectsOwnersAndDefinitions(t *testing.T) {
	d := dumpOf(t, pod("a", "one", "web"),
		"{apiVersion: v1, kind: Pod, metadata: {namespace: a, name: two, ownerReferences: [{apiVersion: x.io/v1, kind: Boss}]}}",
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		  spec: {group: x.io, scope: Namespaced, names: {kind: Cart}, versions: [{name: v1}, {name: v2, served: true}]}}`)
	require.Equal(t, []Kind{
		{GroupVersionKind: schema.FromAPIVersionAndKind("v1", "Pod"), Namespaced: true, Saved: true},
		{GroupVersionKind: schema.FromAPIVersionAndKind("x.io/v1", "Boss")},
		{GroupVersionKind: schema.FromAPIVersionAndKind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Saved: true},
		{GroupVersionKind: schema.FromAPIVersionAndKind("x.io/v2", "Cart"), Namespaced: true, Defined: true},
	}, d.Kinds())
}
