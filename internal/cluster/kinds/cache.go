package kinds

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/ownership"
)

// Cache is discovery for webhooks. The caches of client-go and controller-runtime hold a lock while they refresh, so one
// request with an unknown kind would hold up all others. This one swaps in a whole new snapshot instead.
//
// It is also a client.Reader for objects of any kind.
type Cache struct {
	clock    clock.Clock
	discover func() (*Snapshot, error)
	latest   atomic.Pointer[Snapshot]
	flight   singleflight.Group
}

// Snapshot is what was served at one time, and a reader for just that.
type Snapshot struct {
	client.Reader
	Kinds ownership.Kinds
	Taken time.Time
}

// maxWait leaves a webhook the time to answer without discovery.
const maxWait = 2 * time.Second

// ErrSlow means that discovery goes on in the background.
var ErrSlow = errors.New("discovery did not answer in " + maxWait.String())

// NewCache returns one that is empty until it is asked or started.
func NewCache(config *rest.Config, options client.Options, clock clock.Clock) *Cache {
	return &Cache{clock: clock, discover: func() (*Snapshot, error) {
		// The shared HTTP client has no timeout, since it carries watches.
		bounded := *options.HTTPClient
		bounded.Timeout = 30 * time.Second
		direct, err := discovery.NewDiscoveryClientForConfigAndClient(config, &bounded)
		if err != nil {
			return nil, err
		}
		cached := memory.NewMemCacheClient(direct)
		kinds, _, err := Discover(cached)
		if err != nil {
			return nil, err
		}
		groups, err := restmapper.GetAPIGroupResources(cached)
		if err != nil {
			return nil, err
		}
		options := options
		options.Mapper = restmapper.NewDiscoveryRESTMapper(groups)
		reader, err := client.New(config, options)
		return &Snapshot{Reader: reader, Kinds: kinds}, err
	}}
}

// Start spares the first request its wait.
func (c *Cache) Start(ctx context.Context) error {
	_, _ = c.Since(ctx, time.Time{})
	return nil
}

// NeedLeaderElection is false: every replica serves webhooks.
func (*Cache) NeedLeaderElection() bool { return false }

// Since returns a snapshot that is no older than a time. It waits only if it has none.
func (c *Cache) Since(ctx context.Context, t time.Time) (*Snapshot, error) {
	giveUp := c.clock.Now().Add(maxWait)
	for {
		if latest := c.latest.Load(); latest != nil && !latest.Taken.Before(t) {
			return latest, nil
		}
		select {
		case result := <-c.flight.DoChan("", c.refresh):
			if result.Err != nil {
				return nil, result.Err
			}
		case <-c.clock.After(giveUp.Sub(c.clock.Now())):
			return nil, ErrSlow
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Cache) refresh() (any, error) {
	started := c.clock.Now()
	snapshot, err := c.discover()
	if err == nil {
		snapshot.Taken = started
		c.latest.Store(snapshot)
	}
	return snapshot, err
}

// Get reads an object whose kind is set. It asks discovery again about a kind that it does not know, which may have been
// defined a moment ago. The error is a NoMatch only if the kind is sure not to be served.
func (c *Cache) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	arrived, kind := c.clock.Now(), into.GetObjectKind().GroupVersionKind()
	snapshot, err := c.Since(ctx, time.Time{})
	if err != nil {
		return err
	}
	if err := snapshot.Get(ctx, key, into, options...); !meta.IsNoMatchError(err) {
		return err
	}
	if snapshot, err = c.Since(ctx, arrived); err != nil {
		return err
	}
	if !snapshot.Kinds.Known(kind) {
		return fmt.Errorf("%s does not answer discovery", kind.GroupVersion())
	}
	return snapshot.Get(ctx, key, into, options...)
}

// List makes the cache a client.Reader. It goes by the last snapshot.
func (c *Cache) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	snapshot, err := c.Since(ctx, time.Time{})
	if err != nil {
		return err
	}
	return snapshot.List(ctx, into, options...)
}
