package reload

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzWindow(f *testing.F) {
	corpus.Add(f, 300, "Mon-Fri 22:00-06:00 Europe/Berlin", "sat, Sun 0:00 - 24:00; 02:30-04:00 America/New_York", "Fri-Mon 01:00-01:00 America/Santiago",
		"Sun 00:00-02:00 America/Santiago", "Sun 02:30-03:00 Europe/Berlin")
	f.Fuzz(func(t *testing.T, annotation string) {
		w, err := parseWindow(annotation)
		require.NotEqual(t, err == nil, len(w) == 0)
		if err != nil {
			return
		}
		// The clocks change on the next day: in New York, Berlin, Santiago and Berlin again.
		for _, day := range []string{"2030-03-09", "2030-03-30", "2030-09-07", "2030-10-26"} {
			now, _ := time.Parse(time.DateTime, day+" 12:00:00")
			opens, closes := w.next(now)
			require.True(t, closes.After(now) && closes.After(opens), "on %s, it is open from %s to %s", day, opens, closes)
			require.WithinRange(t, opens, now.Add(-26*time.Hour), now.AddDate(0, 0, 15))
			_, still := w.next(closes.Add(-time.Second))
			require.False(t, still.Before(closes))
		}
	})
}

func FuzzAnnotations(f *testing.F) {
	corpus.Add(f, 200, "true", " False", "configmap/a, Secrets/b.c cm/a", "app-.*,db", "5m")
	f.Fuzz(func(t *testing.T, value string) {
		own := Parse(map[string]string{v1.ReloadAnnotation: value}, nil, false)
		require.Equal(t, optsOut(value), own == nil)
		require.True(t, own == nil || own.Err != nil || own.all != (len(own.listed) > 0))
		for _, r := range []*Request{own, Parse(map[string]string{"secret." + reloaderNames: value}, nil, true), Parse(map[string]string{reloaderAuto: "true", reloaderPause: value}, nil, true)} {
			if r != nil && r.Err == nil {
				for _, part := range r.parts(nil, func(string) []string { return []string{"app-1"} }) {
					require.Empty(t, validation.IsDNS1123Subdomain(part.Name))
				}
			}
		}
	})
}
