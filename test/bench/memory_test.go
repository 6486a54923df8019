package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podsteward/podsteward/test/kube"
)

// memory measures start-up, and then has pods change until the heap has been through many collections.
func memory(b *testing.B, withBaseline bool) {
	listed := bareList(b)
	start := time.Now()
	operator := startOperator(b)
	report(b, time.Since(start).Seconds(), "start-s")
	report(b, time.Since(start).Seconds()/listed.Seconds(), "start-of-list")
	elsewhere, err := kube.FreeAddresses()
	require.NoError(b, err)
	follower := startReplica(b, elsewhere, "follower.log")
	var stock process
	if withBaseline {
		stock, _ = startBaseline(b, "cache")
	}
	write(b, 0, max(usualSize, fleet.size/5), healthy)
	awaitQuiet(b)
	report(b, operator.peak(b), "peak-MiB")
	report(b, operator.memory("RssFile"), "program-MiB")
	report(b, follower.peak(b), "follower-MiB")
	report(b, len(fleet.healthy.Value), "etcd-B/pod")
	if withBaseline {
		report(b, stock.peak(b), "stock-MiB")
		report(b, operator.peak(b)/stock.peak(b), "of-stock")
	}
	profile(b, "heap", "gc=1")
}

// bareList times reading all pods in protobuf, in pages of kubectl's size, and keeping none.
func bareList(b *testing.B) time.Duration {
	config := rest.CopyConfig(cluster.Config)
	config.ContentType, config.DisableCompression = runtime.ContentTypeProtobuf, true
	core, err := corev1client.NewForConfig(config)
	require.NoError(b, err)
	start := time.Now()
	for options := (metav1.ListOptions{Limit: 500}); ; {
		page, err := core.Pods("").List(b.Context(), options)
		require.NoError(b, err)
		if options.Continue = page.Continue; options.Continue == "" {
			return time.Since(start)
		}
	}
}
