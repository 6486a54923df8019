package check

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzTerminationMessage(f *testing.F) {
	corpus.Add(f, 200, "plain\nlines of secret-uuid\x1b[0m", strings.Repeat(strings.Repeat("<", 300)+"\n", 12),
		`{"errors": ["a", "secret-uuid"], "publicErrors": ["b"], "failedTargets": [{"host": "db", "port": 1, "pod": "db-0"}], "timings": {"dns": "1ms"}}`)
	f.Fuzz(func(t *testing.T, message string) {
		result := parseResult(message)
		fit := result.Fit("secret-uuid")
		require.LessOrEqual(t, len(fit.Errors), maxErrors)
		corpus.RequirePrintable(t, maxErrorLength, slices.Concat(fit.Errors, fit.PublicErrors)...)
		require.NotContains(t, strings.Join(fit.Errors, "\n"), "secret-uuid")

		written := result.TerminationMessage()
		require.LessOrEqual(t, len(written), maxTerminationMessage)
		require.True(t, json.Valid(written))
		require.Equal(t, len(result.Errors) == 0, len(parseResult(string(written)).Errors) == 0, "the verdict has changed")
	})
}

func FuzzUptime(f *testing.F) {
	corpus.Add(f, 200, "3600/0 10/20 0/0 0/5", "1/ /2 x", "10/-1")
	f.Fuzz(func(t *testing.T, stored string) {
		require.Regexp(t, `^(|100\.00|\d?\d\.\d\d)$`, percent(stored))
		counts := v1.UptimeCounts{To: metav1.NewTime(noon), HoldsUntil: metav1.NewTime(noon)}
		written := day.advance(stored, counts, noon)
		require.LessOrEqual(t, len(parseSpans(written)), day.whole+1)
		require.Equal(t, written, day.advance(written, counts, noon))
	})
}

// The input is a schedule and a zone, with a semicolon between them.
func FuzzSchedule(f *testing.F) {
	corpus.Add(f, 200, "30 2 * * *;Europe/Oslo", "*/5 1-3,7 29 feb ?", "@weekly;Australia/Lord_Howe", "TZ=UTC 0 0 * * mon", "CRON_TZ=UTC")
	f.Fuzz(func(t *testing.T, input string) {
		schedule, zone, _ := strings.Cut(input, ";")
		times, err := parseCron(&v1.SyntheticCheckSpec{Schedule: schedule, TimeZone: zone})
		if err != nil {
			require.Regexp(t, `^spec\.(schedule|timeZone): `, err.Error())
		} else if next := times.after(noon); !next.IsZero() {
			require.True(t, next.After(noon), next)
			require.WithinDuration(t, next, times.after(next.Add(-time.Second)), 0)
		}
	})
}
