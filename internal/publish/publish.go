// Package publish is the only writer of Events, status and metrics. Each has one policy, which its file opens with.
package publish

import (
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/event"
)

// Publisher writes for one replica.
type Publisher struct {
	// Instance is the replica's name.
	Instance string

	client   client.Client
	live     client.Reader
	clock    clock.PassiveClock
	stored   func(namespace string) event.Lookup
	reports  *lru.Cache
	throttle flowcontrol.PassiveRateLimiter
}

// New returns a Publisher. Through stored it finds the Events of earlier leaders, as far as they are cached.
func New(c client.Client, live client.Reader, clock clock.PassiveClock, instance string, stored func(namespace string) event.Lookup) *Publisher {
	return &Publisher{
		Instance: instance, client: c, live: live, clock: clock, stored: stored,
		reports: lru.New(maxReports), throttle: flowcontrol.NewTokenBucketPassiveRateLimiterWithClock(1, 50, clock),
	}
}
