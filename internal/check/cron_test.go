package check

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func TestAChangeOfTheClocksNeitherSkipsNorRepeatsARun(t *testing.T) {
	for name, test := range map[string]struct{ schedule, zone, from, want string }{
		"a time that is skipped":        {"30 2 * * *", "Europe/Oslo", "2030-03-30T00:00:00Z", "03-30 02:30+01, 03-31 03:00+02, 04-01 02:30+02"},
		"several that are skipped":      {"*/20 2 * * *", "Europe/Oslo", "2030-03-31T00:00:00Z", "03-31 03:00+02, 04-01 02:00+02, 04-01 02:20+02"},
		"one that is skipped, far off":  {"0 2 31 3 *", "Europe/Oslo", "2029-04-01T00:00:00Z", "03-31 03:00+02, 03-31 02:00+02, 03-31 02:00+02"},
		"a midnight that is skipped":    {"@daily", "America/Havana", "2030-03-09T12:00:00Z", "03-10 01:00-04, 03-11 00:00-04, 03-12 00:00-04"},
		"a change of half an hour":      {"15 2 * * *", "Australia/Lord_Howe", "2030-10-05T00:00:00Z", "10-06 02:30+11, 10-07 02:15+11, 10-08 02:15+11"},
		"a time that comes twice":       {"30 2 * * *", "Europe/Oslo", "2030-10-26T00:00:00Z", "10-26 02:30+02, 10-27 02:30+02, 10-28 02:30+01"},
		"every hour, in autumn":         {"30 * * * *", "Europe/Oslo", "2030-10-27T00:00:00Z", "10-27 02:30+02, 10-27 02:30+01, 10-27 03:30+01"},
		"every hour, in spring":         {"@hourly", "Europe/Oslo", "2030-03-30T23:30:00Z", "03-31 01:00+01, 03-31 03:00+02, 03-31 04:00+02"},
		"a time that the change spares": {"0 4 * * *", "Europe/Oslo", "2030-03-30T00:00:00Z", "03-30 04:00+01, 03-31 04:00+02, 04-01 04:00+02"},
		"a leap day":                    {"0 2 29 2 *", "Europe/Oslo", "2030-01-01T00:00:00Z", "02-29 02:00+01, 02-29 02:00+01, 02-29 02:00+01"},
		"a day that never comes":        {"0 2 30 2 *", "Europe/Oslo", "2030-01-01T00:00:00Z", ""},
	} {
		at, err := time.Parse(time.RFC3339, test.from)
		require.NoError(t, err)
		times, err := parseCron(&v1.SyntheticCheckSpec{Schedule: test.schedule, TimeZone: test.zone})
		require.NoError(t, err)
		var got []string
		for at = times.after(at); !at.IsZero() && len(got) < 3; at = times.after(at) {
			got = append(got, at.In(times.zone).Format("01-02 15:04-07"))
		}
		require.Equal(t, test.want, strings.Join(got, ", "), name)
	}
}
