package informer

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

func TestAServerThatCannotStreamIsListedInPages(t *testing.T) {
	watchedFrom := make(chan string, 1)
	from := &cache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			assert.Equal(t, metav1.ListOptions{Limit: pageSize, Continue: options.Continue}, options)
			n, _ := strconv.Atoi(options.Continue)
			return &corev1.PodList{
				ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: []string{"1", "2", ""}[n]},
				Items:    []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(n), Labels: map[string]string{"a": "b"}}}},
			}, nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, errors.New("not supported")
			}
			watchedFrom <- options.ResourceVersion
			return watch.NewFake(), nil
		},
	}
	informer, err := New(from, &corev1.Pod{}, func(pod *corev1.Pod) *metav1.ObjectMeta { return &metav1.ObjectMeta{Name: pod.Name} }, nil)
	require.NoError(t, err)
	go informer.RunWithContext(t.Context())
	require.Equal(t, "7", <-watchedFrom)
	require.True(t, cache.WaitForCacheSync(t.Context().Done(), informer.HasSynced))
	require.ElementsMatch(t, []*metav1.ObjectMeta{{Name: "0"}, {Name: "1"}, {Name: "2"}}, informer.GetStore().List())
}

func TestAStoppedWatchLeavesNoGoroutineWithAnEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := watch.NewFake()
		filtered := watch.Filter(source, func(e watch.Event) (watch.Event, bool) { return e, true })
		from := &cache.ListWatch{WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return filtered, nil }}
		w, err := cache.ToListerWatcherWithContext(Paged(from, func(o runtime.Object) runtime.Object { return o })).WatchWithContext(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		source.Add(&corev1.Pod{})
		w.Stop()
		synctest.Wait()
		_, waiting := <-filtered.ResultChan()
		require.False(t, waiting)
	})
}

func TestALongListHasLargerPagesAndNotMore(t *testing.T) {
	for total, want := range map[int64]struct{ pages, largest int64 }{15_000: {150, 100}, 150_100: {201, 750}} {
		var listed, pages, largest int64
		from := &cache.ListWatch{ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			listed, pages, largest = listed+options.Limit, pages+1, max(largest, options.Limit)
			if listed >= total {
				return &corev1.PodList{}, nil
			}
			return &corev1.PodList{ListMeta: metav1.ListMeta{Continue: "more", RemainingItemCount: new(total - listed)}}, nil
		}}
		_, err := list(t.Context(), from, func(o runtime.Object) runtime.Object { return o })
		require.NoError(t, err)
		require.Equal(t, want.pages, pages)
		require.Equal(t, want.largest, largest)
	}
}
