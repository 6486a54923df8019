package share

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEqualValuesAreOneWhileItIsInUse(t *testing.T) {
	var values Values[[]string]
	first := values.Of(&[]string{"a"}, 1)
	runtime.GC()
	require.Same(t, first, values.Of(&[]string{"a"}, 1))
	require.Equal(t, []string{"b"}, *values.Of(&[]string{"b"}, 1), "an equal hash is not enough")
}

func TestAValueGoesWithItsLastUser(t *testing.T) {
	var values Values[[]string]
	values.Of(&[]string{"a"}, 1)
	require.Eventually(t, func() bool {
		runtime.GC()
		_, kept := values.byHash.Load(uint64(1))
		return !kept
	}, time.Minute, time.Millisecond)
}
