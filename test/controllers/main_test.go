// Package controllers tests the operator against a real API server, under the chart's roles. There is no kubelet and
// no controller manager: the tests make the pods themselves, and say what state they are in.
package controllers

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/operator"
	"github.com/podsteward/podsteward/test/kube"
)

var (
	cluster   *kube.Cluster
	addresses kube.Addresses
)

func TestMain(m *testing.M) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		os.Exit(kube.Skip("the controller tests", "they need an API server; run make test-controllers"))
	}
	logger := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	status, err := run(m)
	if err != nil {
		fmt.Println(err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	env := kube.NewControlPlane()
	defer env.Stop() //nolint:errcheck // The tests' result matters more.
	if cluster, err = kube.Install(env); err != nil {
		return 0, err
	}
	if addresses, err = kube.FreeAddresses(); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// startOperator runs one replica until stop is called or the test ends, and waits until it is being called.
func startOperator(t *testing.T, args ...string) (stop func()) {
	t.Helper()
	stop = runOperator(t, args...)
	kube.Eventually(t, func(c *assert.CollectT) {
		status, _ := kube.HTTPGet(t.Context(), c, "http://"+addresses.Health+"/readyz")
		require.Equal(c, http.StatusOK, status)
		// The API server loads a changed webhook configuration a moment after it has stored it.
		invalid := cluster.In(t, "default").TryApply(kube.PresetManifest("probe", `selector: {}, labels: {"": a}`), dryRun)
		require.ErrorContains(c, invalid.Err, "spec.labels")
	})
	return stop
}

func runOperator(t *testing.T, args ...string) (stop func()) {
	t.Helper()
	var options operator.Options
	flags := pflag.NewFlagSet("operator", pflag.ContinueOnError)
	options.AddFlags(flags)
	require.NoError(t, flags.Parse(slices.Concat(addresses.Flags(), []string{"--leader-elect=false"}, args)))

	config := cluster.As(t, kube.Operator).Config
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return lagging{next} })
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan struct{})
	go func() {
		defer close(done)
		assert.NoError(t, operator.Run(ctx, config, options, clock.RealClock{}))
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return stop
}
