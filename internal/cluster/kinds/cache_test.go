package kinds

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/utils/clock"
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
