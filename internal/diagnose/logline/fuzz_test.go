package logline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzAnyLogIsReadAndOnlyQuoted(f *testing.F) {
	corpus.Add(f, 300, "", refused, "E9999 99:99:99 lookup [::]:99999: no such host\n\xff", "listening on :0\nopen /../..: permission denied",
		"2030-01-01T00:00:00+01:00 ERROR connection to db (10.0.0.1), port 5432 failed: Connection refused\n\tat a.B(B.java:1)\nconnected to db:5432",
		`{"ts":1893456000,"level":"fatal","msg":"Get \"https://me:pw@cart.shop/x\": i/o timeout"}`+"\nlisten tcp 0.0.0.0:80: bind: address already in use")
	f.Fuzz(func(t *testing.T, log string) {
		lines := strings.Split(log, "\n")
		failures, counted := Failures(lines, now), 0
		require.LessOrEqual(t, len(failures), maxFailures)
		for _, failure := range failures {
			require.Contains(t, lines, failure.Line)
			counted += failure.Count
			for _, a := range failure.Addresses {
				require.NotEmpty(t, a.Host)
				corpus.RequirePrintable(t, len(log), a.Host)
			}
			corpus.RequirePrintable(t, len(log), failure.Paths...)
		}
		require.LessOrEqual(t, counted, len(lines))
		for _, l := range Listeners(lines) {
			require.Positive(t, l.Port)
		}
		for _, line := range append(Telling(lines, 3), Last(lines)) {
			require.Contains(t, log, line)
		}
		if port := PortIn(log); port != 0 {
			require.Contains(t, log, fmt.Sprint(port))
		}
		require.Equal(t, strings.Split(log, "\n"), lines, "the lines were changed")
	})
}
