// Package selftest finds out whether the API server reaches the webhooks. Most of them fail open, so a firewall in
// between would otherwise go unnoticed.
package selftest

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

const (
	interval = time.Minute
	// retry follows any test that has not passed.
	retry = 5 * time.Second
	// patience is for failures with no pass between them. It outlasts the first readiness of a replica that has just come to lead.
	patience = 20 * time.Second
)

// Tester runs on the leader.
type Tester struct {
	Core      rest.Interface
	Namespace string
	Clock     clock.Clock
	Reach     *state.Reach
}

// history is what the tests so far amount to.
type history struct {
	failingSince time.Time
	// known is false until a test has passed, or they have failed for long enough.
	known bool
	// failure is the first that counted. Later ones may differ in a port number, and each would rewrite every preset's status.
	failure string
}

// after returns the history with one more test, and how long to wait for the next.
func (h history) after(test admission.SelfTest, now time.Time) (history, time.Duration) {
	switch {
	case test.Answer != nil:
		return history{known: true}, interval
	case test.Failure == "":
	case h.failingSince.IsZero():
		h.failingSince = now
	case h.failure == "" && now.Sub(h.failingSince) >= patience:
		h.known, h.failure = true, test.Failure
	}
	return h, retry
}

// Start tests until the context ends.
func (t *Tester) Start(ctx context.Context) error {
	log := ctrl.Log.WithName("self-test")
	var h history
	for wait := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			publish.WebhookReachable.Reset()
			return nil
		case <-t.Clock.After(wait):
		}
		test, err := dryrun.SelfTest(ctx, t.Core, t.Namespace)
		if apierrors.IsForbidden(err) {
			log.Error(err, "May not test the webhooks; see podsteward doctor")
			wait = interval
			continue
		} else if err != nil {
			log.V(1).Info("Could not test the webhooks", "error", err.Error())
		}
		before := h
		if h, wait = h.after(test, t.Clock.Now()); !h.known {
			continue
		}
		t.Reach.Set(h.failure)
		reachable := 1.0
		if h.failure != "" {
			reachable = 0
		}
		publish.WebhookReachable.WithLabelValues().Set(reachable)
		if h.failure != before.failure {
			log.Info("Whether the API server reaches the webhooks has changed; see podsteward doctor", "reachable", h.failure == "", "error", h.failure)
		}
	}
}
