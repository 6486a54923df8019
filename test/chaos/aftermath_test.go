package chaos

import (
	"context"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

var haltedBy = regexp.MustCompile(`the replacement pod (\S+) lacks [^.]*\. Find out why`)

// settle waits for all to converge. Where replacements keep missing their preset, repair halts for good, and its
// condition asks for the last one to be deleted. settle does as it is told, and says how often.
func settle(t *testing.T, o *observer.Observer) (halts int) {
	since := time.Now().Truncate(time.Second)
	var last []string
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		revive(t.Context())
		messages := cluster.Run(c, "kubectl", "get", "podpresets,clusterpodpresets", "--namespace", namespace,
			`--output=jsonpath={.items[*].status.conditions[?(@.type=="RepairHalted")].message}`)
		for _, match := range haltedBy.FindAllStringSubmatch(messages, -1) {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: match[1]}}
			if cluster.Get(t.Context(), client.ObjectKeyFromObject(pod), pod) == nil && pod.DeletionTimestamp == nil && cluster.Delete(t.Context(), pod) == nil {
				halts++
			}
		}
		clearStranded(t.Context())
		left := slices.DeleteFunc(append(o.Unsettled(since), o.FleetUnsettled(), o.ReloadsUnsettled()), func(why string) bool { return why == "" })
		assert.Empty(c, strings.Join(left, "\n"))
		if len(left) > 0 && !slices.Equal(left, last) {
			last = left
			t.Logf("%s waiting for %d, such as %s", time.Now().Format(time.TimeOnly), len(left), left[0])
		}
	}, patience(), 2*time.Second, "the cluster has not converged")
	return halts
}

// clearStranded deletes the pods of Jobs whose node went down while they were starting, as podsteward why says to.
func clearStranded(ctx context.Context) {
	var pods corev1.PodList
	_ = cluster.List(ctx, &pods, client.InNamespace(namespace), client.HasLabels{batchv1.JobNameLabel})
	for i := range pods.Items {
		if kubepod.Stranded(&pods.Items[i]) != "" {
			_ = cluster.Delete(ctx, &pods.Items[i])
		}
	}
}

// A footprint is the leader's. Its heap is in MiB, and is what was live at the last collection.
type footprint struct {
	goroutines, heap float64
	age              time.Duration
}

func footprintNow(t *testing.T, c *assert.CollectT) footprint {
	leader, err := cluster.Leader(t.Context())
	require.NoError(c, err)
	var pod corev1.Pod
	require.NoError(c, cluster.Get(t.Context(), leader, &pod))
	_, page := kube.HTTPGet(t.Context(), c, "http://"+net.JoinHostPort(pod.Status.PodIP, "8080")+"/metrics")
	f := footprint{
		goroutines: kube.SumOf(c, page, "go_goroutines"), heap: kube.SumOf(c, page, "go_gc_heap_live_bytes") / (1 << 20),
		age: time.Since(time.Unix(int64(kube.SumOf(c, page, "process_start_time_seconds")), 0)).Round(time.Second),
	}
	require.NotZero(c, f.heap)
	require.NotZero(c, kube.SumOf(c, page, "podsteward_preset_pods"), "it has not taken over yet")
	return f
}

func measure(t *testing.T) (f footprint) {
	kube.Eventually(t, func(c *assert.CollectT) { f = footprintNow(t, c) })
	return f
}

// awaitFootprint allows for connections that are kept open, and for the Events and old revisions that are now cached.
func awaitFootprint(t *testing.T, before footprint) {
	const moreGoroutines, moreHeap = 15, 4
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		after := footprintNow(t, c)
		require.LessOrEqual(c, after.goroutines, before.goroutines+moreGoroutines)
		require.LessOrEqual(c, after.heap, before.heap+moreHeap)
		t.Logf("goroutines %.0f then %.0f; live heap %.1f then %.1f MiB; the leader is %s old", before.goroutines, after.goroutines, before.heap, after.heap, after.age)
	}, patience(), 2*time.Second, "the leader has grown")
}
