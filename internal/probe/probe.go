// Package probe has the built-in checkers. Each runs in a pod of its own, and gives its finding as that pod's exit code
// and termination message. So it needs no way to reach the operator.
package probe

import (
	"context"
	"errors"
	"time"

	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/check"
)

// Run returns what is wrong. It gives up a little before the deadline, to have time to say what it was waiting for.
func Run(ctx context.Context, t check.Task, clock clock.PassiveClock, deadline time.Time) error {
	left := deadline.Sub(clock.Now())
	left -= min(max(left/4, 2*time.Second), left/2, 10*time.Second)
	if !t.UsesAPI() {
		left = min(left, networkTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	switch {
	case t.HTTP != nil:
		return probeHTTP(ctx, t.HTTP)
	case t.TCP != nil:
		return probeTCP(ctx, t.TCP)
	case t.DNS != nil:
		return probeDNS(ctx, t.DNS)
	case t.TLS != nil:
		return probeTLS(ctx, t.TLS, clock.Now())
	case t.Deployment != nil:
		return inCluster(ctx, t, clock, (*trial).deployment)
	case t.DaemonSet != nil:
		return inCluster(ctx, t, clock, (*trial).daemonSet)
	}
	return errors.New("the probe is of a kind that this image does not know")
}
