package pod

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

func TestOnlyTheAnnotationsInUseAreKept(t *testing.T) {
	slim := Slim(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Annotations:   map[string]string{"podsteward.io/presets": "a@1", corev1.MirrorPodAnnotationKey: "m", corev1.LastAppliedConfigAnnotation: "{...}"},
		ManagedFields: []metav1.ManagedFieldsEntry{{}},
	}})
	require.Equal(t, map[string]string{"podsteward.io/presets": "a@1", corev1.MirrorPodAnnotationKey: "m"}, slim.Annotations)
	require.Empty(t, slim.ManagedFields)
}

func TestHealth(t *testing.T) {
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for pod, want := range map[string]Health{
		`status: {}`: {UnreadySince: created},
		`status: {conditions: [{type: Ready, status: "True"}], containerStatuses: [{restartCount: 9}]}`:      {Ready: true},
		`status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2030-01-01T01:00:00Z"}]}`: {UnreadySince: created.Add(time.Hour)},
		`status: {conditions: [{type: Initialized, status: "False"}]}`:                                       {InInit: true, UnreadySince: created},
		`status: {containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}`:                     {UnreadySince: created},
		`status: {containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}`:                      {Error: "ImagePullBackOff", UnreadySince: created},
		`status: {initContainerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}`:                  {Error: "CrashLoopBackOff", UnreadySince: created},
		`status: {initContainerStatuses: [{state: {terminated: {exitCode: 0}}}]}`:                            {UnreadySince: created},
		`status: {containerStatuses: [{state: {terminated: {exitCode: 137}}}]}`:                              {Error: "Error", UnreadySince: created},
		`status: {containerStatuses: [{started: false, state: {running: {}}}]}`:                              {},
		`status: {containerStatuses: [{started: false, restartCount: 1, state: {running: {}}}]}`:             {UnreadySince: created},
		`spec: {schedulingGates: [{name: queue}]}`:                                                           {},
	} {
		whole := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(created)}}
		require.NoError(t, yaml.UnmarshalStrict([]byte(pod), whole))
		got := Slim(whole).Health
		got.UnreadySince = got.UnreadySince.UTC()
		require.Equal(t, want, got, pod)
	}
}

func TestPodsOfOneTemplateShareTheirMetadata(t *testing.T) {
	slim := func(app, stamp string, owner types.UID) *Pod {
		return Slim(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{"app": app}, Annotations: map[string]string{"podsteward.io/presets": stamp}, OwnerReferences: []metav1.OwnerReference{{UID: owner}},
		}})
	}
	first := slim("web", "a@1", "1")
	runtime.GC()
	require.Same(t, &first.OwnerReferences[0], &slim("web", "a@1", "1").OwnerReferences[0])
	require.Equal(t, "shop", slim("shop", "a@1", "1").Labels["app"])
	require.Equal(t, "a@2", slim("web", "a@2", "1").Annotations["podsteward.io/presets"])
	require.EqualValues(t, "2", slim("web", "a@1", "2").OwnerReferences[0].UID)

	// These two have one hash.
	entry := map[string]string{"a": "true"}
	labelled := Slim(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: entry}})
	require.Empty(t, Slim(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: entry}}).Labels)
	require.Equal(t, entry, labelled.Labels)
}

func TestTheMembersOfAStatefulSetShareAllButTheirLabels(t *testing.T) {
	member := func(name string) *Pod {
		return Slim(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{"app": "db", appsv1.StatefulSetPodNameLabel: name}, OwnerReferences: []metav1.OwnerReference{{UID: "db"}},
		}})
	}
	first, second := member("db-0"), member("db-1")
	require.Same(t, &first.OwnerReferences[0], &second.OwnerReferences[0])
	require.Equal(t, map[string]string{"app": "db", appsv1.StatefulSetPodNameLabel: "db-1"}, second.Labels)
}

func TestStuckPodsShareTheirSpecAndKeepTheirNodeAndToken(t *testing.T) {
	stuck := func(node, token string) *Pod {
		return Slim(&corev1.Pod{Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "app"}}, Volumes: []corev1.Volume{
			{Name: "data"}, {Name: token, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{}}},
		}}})
	}
	first, second := stuck("a", "kube-api-access-aaaaa"), stuck("b", "kube-api-access-bbbbb")
	require.Same(t, first.Symptoms.Spec, second.Symptoms.Spec)
	require.Equal(t, corev1.PodSpec{
		NodeName: "b", Containers: []corev1.Container{{Name: "app"}}, Volumes: []corev1.Volume{{Name: "data"}, {Name: "kube-api-access-bbbbb"}},
	}, second.Trimmed().Spec)
}
