package incident

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

// The input is the ledger's JSON and the receivers', with a line break between them.
func FuzzLedger(f *testing.F) {
	corpus.Add(f, 100, `{"open":{"a":{"message":"m","affects":[{}]}},"notices":[{}],"last":2}`+"\n"+`{"r":{"through":3}}`, `{"open":{"a":null}}`, "{}\nnull")
	zipped := gzip.NewWriter(nil)
	f.Fuzz(func(t *testing.T, input string) {
		stored, receivers, _ := strings.Cut(input, "\n")
		var packed bytes.Buffer
		zipped.Reset(&packed)
		_, err := io.WriteString(zipped, stored)
		require.NoError(t, errors.Join(err, zipped.Close()))
		l, err := DecodeLedger(packed.Bytes(), receivers)
		require.NotEqual(t, err == nil, l == nil)
		if err != nil {
			return
		}
		encoded, err := l.Encode()
		require.NoError(t, err)
		again, err := DecodeLedger(encoded, receivers)
		require.NoError(t, err)
		require.Len(t, again.Incidents(), len(l.Open))
		require.Len(t, again.Notices, len(l.Notices))
		require.Equal(t, l.Last, again.Last)
	})
}
