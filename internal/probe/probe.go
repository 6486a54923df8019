// Package probe has the built-in checkers, and the resident runner.
//
// A probe with a pod of its own gives its result as that pod's exit code and termination message, and so needs no way to
// reach the operator unless it has to ask for Services.
package probe

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
)

// Prober runs probes.
type Prober struct {
	Clock clock.PassiveClock
	// Sources is the folder check.SourceRoot.
	Sources  fs.FS
	Operator *Operator
}

// NewProber returns that of a pod which podsteward has made.
func NewProber(clock clock.PassiveClock) *Prober {
	return &Prober{Clock: clock, Sources: os.DirFS(check.SourceRoot), Operator: NewOperator(os.Getenv(checkclient.EnvReportURL), os.Getenv(checkclient.EnvRunUUID))}
}

// Run tries one of the probes that only need the network.
func (p *Prober) Run(ctx context.Context, name string, probe *v1.Probe, timeout time.Duration) check.Result {
	a := &attempt{Prober: p, timeout: min(timeout, check.NetworkTimeout)}
	ctx, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	var err error
	switch {
	case probe.HTTP != nil:
		err = a.http(ctx, probe.HTTP)
	case probe.TCP != nil:
		err = a.tcp(ctx, probe.TCP)
	case probe.DNS != nil:
		err = a.dns(ctx, probe.DNS)
	case probe.TLS != nil:
		err = a.tls(ctx, probe.TLS)
	case probe.GRPC != nil:
		err = a.grpc(ctx, probe.GRPC)
	case probe.Services != nil:
		err = a.services(ctx, name, probe.Services)
	default:
		err = unmeasured{errors.New("the probe is of a kind that this image does not know")}
	}
	return a.conclude(err)
}
