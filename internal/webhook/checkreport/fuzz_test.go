package checkreport

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzReport(f *testing.F) {
	corpus.Add(f, 300, `{"OK": true, "Errors": []}`, "\ufeff"+`{"ok":false,"errors":["one"," ",null,"two\n\u001b"]}`, `{"OK": "true"}`)
	f.Fuzz(func(t *testing.T, body string) {
		reasons, refused := parse(strings.NewReader(body))
		if refused != nil {
			require.Empty(t, reasons)
			require.Equal(t, http.StatusBadRequest, refused.status)
			corpus.RequirePrintable(t, 300, refused.message)
			return
		}
		require.True(t, len(reasons) > 0 || strings.Contains(body, "true"), "it has passed without saying so")
		written, err := json.Marshal(map[string][]string{"Errors": reasons})
		require.NoError(t, err)
		again, refused := parse(bytes.NewReader(written))
		require.Equal(t, len(reasons) == 0, refused != nil)
		require.True(t, slices.Equal(reasons, again), "%q became %q", reasons, again)
	})
}
