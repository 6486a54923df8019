package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/kube"
)

// page times podsteward ui from its start to its first answer, and to the one that has every pod.
func page(b *testing.B) {
	start, server := time.Now(), command(b, cluster.Kubeconfig, binary, "ui", "--all-namespaces", "--port=0")
	stdout, err := server.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, server.Start())
	var url string
	_, err = fmt.Fscanf(stdout, "Open %s", &url)
	require.NoError(b, err)
	_, first := kube.HTTPGet(b.Context(), b, url)
	report(b, time.Since(start).Seconds(), "first-s")
	require.Regexp(b, "Reading all namespaces.*Checks", first)
	await(b, func(t *assert.CollectT) {
		_, whole := kube.HTTPGet(b.Context(), t, url)
		require.Contains(t, whole, "Roots: what to fix")
	})
	report(b, time.Since(start).Seconds(), "whole-s")
	report(b, server.peak(b), "peak-MiB")
}
