package kinds

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/ownership"
)

func TestSlowDiscoveryHoldsUpOnlyThoseWhoNeedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := make(chan *Snapshot, 1)
		c := &Cache{clock: clock.RealClock{}, discover: func() (*Snapshot, error) { return <-answers, nil }}
		first, second := &Snapshot{}, &Snapshot{}
		answers <- first
		require.NoError(t, c.Start(t.Context()))

		time.Sleep(time.Minute)
		asked, gaveUp := time.Now(), make(chan error)
		go func() {
			_, err := c.Since(t.Context(), asked)
			gaveUp <- err
		}()
		synctest.Wait()
		known, err := c.Since(t.Context(), time.Time{})
		require.NoError(t, err)
		require.Same(t, first, known)
		require.Zero(t, time.Since(asked))

		require.ErrorIs(t, <-gaveUp, ErrSlow)
		require.Equal(t, maxWait, time.Since(asked))

		answers <- second
		known, err = c.Since(t.Context(), asked)
		require.NoError(t, err)
		require.Same(t, second, known)
	})
}

// serving has one kind, and every object of it.
type serving struct {
	client.Reader
	kind string
}

func (s serving) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if into.GetObjectKind().GroupVersionKind().Kind != s.kind {
		return &meta.NoKindMatchError{}
	}
	return nil
}

func TestAnUnknownKindIsDiscoveredAgain(t *testing.T) {
	served, clock := "Old", clocktesting.NewFakeClock(time.Unix(1000, 0))
	c := &Cache{clock: clock, discover: func() (*Snapshot, error) {
		return &Snapshot{Reader: serving{kind: served}, Kinds: ownership.Kinds{Known: func(kind schema.GroupVersionKind) bool { return kind.Group != "down" }}}, nil
	}}
	get := func(group, kind string) error {
		clock.Step(time.Second)
		return c.Get(t.Context(), client.ObjectKey{}, owners.Metadata(schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind}))
	}
	require.NoError(t, get("up", "Old"))
	require.True(t, meta.IsNoMatchError(get("up", "New")))
	require.EqualError(t, get("down", "New"), "down/v1 does not answer discovery")
	served = "New"
	require.NoError(t, get("up", "New"))
}
