package coverage

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

func TestEachDistinctSpecIsFetchedOnceAndFewAtATime(t *testing.T) {
	p, errs := preset.Compile(&v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "p"}, Spec: v1.PodPresetSpec{
		Selector: &metav1.LabelSelector{}, Injection: v1.Injection{Labels: map[string]string{"team": "shop"}},
	}})
	require.Empty(t, errs)
	const specs, replicas = maxFetches + 20, 3
	var pods []*kubepod.Pod
	server := fake.NewClientBuilder()
	for i := range specs * replicas {
		// Each has the stamp, and lacks the label.
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: strconv.Itoa(i), Annotations: map[string]string{v1.PresetsAnnotation: "p@" + p.Hash}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: strconv.Itoa(i / replicas)}}},
		}
		pods = append(pods, coverage.Slim(pod))
		server.WithObjects(pod)
	}
	var fetched int
	c := &Controller{Live: server.WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			fetched++
			return c.Get(ctx, key, into)
		},
	}).Build()}

	var earlier verdicts
	for _, want := range []struct {
		fetched int
		counts  v1.PodCounts
	}{
		{maxFetches, v1.PodCounts{Missed: maxFetches * replicas, Current: 20 * replicas}},
		{20, v1.PodCounts{Missed: specs * replicas}},
		{0, v1.PodCounts{Missed: specs * replicas}},
	} {
		fetched = 0
		n := &count{Controller: c, result: &coverage.Result{Preset: p}, earlier: earlier, judged: verdicts{}, hinted: verdicts{}, fetches: map[bool]int{}}
		for _, pod := range pods {
			require.NoError(t, n.addPod(t.Context(), pod, []*preset.Preset{p}, []*preset.Preset{p}, preset.Surroundings{Namespace: labels.Set{corev1.LabelMetadataName: "shop"}}))
		}
		require.Equal(t, want.fetched, fetched)
		require.Equal(t, want.counts, n.result.Counts)
		require.Equal(t, want.counts.Current > 0, len(n.hinted) > 0)
		earlier = n.judged
	}
}
