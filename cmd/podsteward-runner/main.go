// Command podsteward-runner is the resident runner. Every namespace may have one, so it is a program of its own, which
// links no Kubernetes client and takes half the memory.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sync/errgroup"
	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
	"github.com/podsteward/podsteward/internal/probe"
)

func main() {
	health := flag.String("health-bind-address", ":"+strconv.Itoa(resident.HealthPort), "The address for the liveness probe")
	flag.Parse()
	if err := run(*health); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func run(health string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	prober := probe.NewProber(clock.RealClock{})
	runner := &probe.Resident{
		Clock: clock.RealClock{}, Log: slog.Default(), Exchange: prober.Operator.Exchange,
		Probe: func(ctx context.Context, a resident.Assignment) check.Result {
			return prober.Run(ctx, a.Name, a.Spec.Probe, check.Timeout(&a.Spec))
		},
	}
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return probe.Listen(ctx, health, runner) })
	runner.Run(ctx)
	return parts.Wait()
}
