package repair

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzLedger(f *testing.F) {
	corpus.Add(f, 300, "", "null", `{"removals":["2030-01-01T12:00:00Z"],"workloads":{"a":null}}`,
		`{"workloads":{"a":{"acted":"2030-01-01T12:00:00+01:00","promised":"a@1","halts":{"a":"missed"},"retries":3,"rollout":{"stamp":"a@1","generation":2}}}}`)
	f.Fuzz(func(t *testing.T, stored string) {
		l, err := DecodeLedger(stored)
		require.NotNil(t, l.Workloads)
		if err != nil {
			return
		}
		for _, r := range l.Workloads {
			require.True(t, r.resumesAt().IsZero() || r.resumesAt().After(r.Acted))
		}
		encoded, err := l.Encode()
		require.NoError(t, err, "a ledger that cannot be stored stops all repair")
		l, err = DecodeLedger(encoded)
		require.NoError(t, err)
		again, err := l.Encode()
		require.NoError(t, err)
		require.Equal(t, encoded, again)
	})
}
