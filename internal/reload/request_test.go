package reload

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestWhoHasOptedIn(t *testing.T) {
	const auto = `reloader.stakater.com/auto: "true"`
	for name, c := range map[string]struct {
		workload, pod    string
		asReloader, want bool
	}{
		"nobody by default":           {asReloader: true},
		"a window alone":              {workload: `podsteward.io/reload-window: "01:00-02:00"`},
		"ours":                        {workload: optedIn, want: true},
		"Reloader's, unless honoured": {workload: auto},
		"Reloader's":                  {workload: auto, asReloader: true, want: true},
		"Reloader's on the pods":      {pod: auto, asReloader: true, want: true},
		"the workload's go first":     {workload: `reloader.stakater.com/auto: "false"`, pod: auto, asReloader: true},
		"ours turns Reloader's off":   {workload: `podsteward.io/reload: "false", ` + auto, asReloader: true},
	} {
		require.Equal(t, c.want, Parse(parse[map[string]string](t, c.workload), parse[map[string]string](t, c.pod), c.asReloader) != nil, name)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const window = optedIn + ", podsteward.io/reload-window: "
	for annotations, want := range map[string]string{
		`podsteward.io/reload: ""`:                     `it has ""`,
		`podsteward.io/reload: "configmap/a,b"`:        `it has "b"`,
		`podsteward.io/reload: secret/A`:               `it has "secret/A"`,
		window + `"0 2 * * *"`:                         `"0 2 * * *" is not days, two times and a time zone`,
		window + `"Mo 01:00-02:00"`:                    `"mo" is not a day`,
		window + `"01:00-25:00"`:                       `25:00 is not a time of day`,
		window + `"01:00-02:00 Mars/Olympus"`:          `unknown time zone Mars/Olympus`,
		`secret.reloader.stakater.com/reload: "a(, b"`: `secret.reloader.stakater.com/reload: error parsing regexp`,
	} {
		require.ErrorContains(t, Parse(parse[map[string]string](t, annotations), nil, true).Err, want)
	}
}

func TestAWindowsNextOpening(t *testing.T) {
	// Berlin's clocks go forward in the night after this Saturday.
	now := time.Date(2026, 3, 28, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"11:00-13:00":                       "Sat 11:00 Sat 13:00",
		"9:00 - 12:00":                      "Sun 09:00 Sun 12:00",
		"Fri 22:00-13:00":                   "Fri 22:00 Sat 13:00",
		"Mon-Fri 22:00-06:00":               "Mon 22:00 Tue 06:00",
		"fri-mon 00:00-24:00":               "Sat 00:00 Sun 00:00",
		"Tue, Thu 01:00-02:00":              "Tue 01:00 Tue 02:00",
		"Sat 10:00-11:00":                   "Sat 10:00 Sat 11:00",
		"Wed 01:00-02:00; Sun 03:00-04:00":  "Sun 03:00 Sun 04:00",
		"Sat 22:00-06:00 Europe/Berlin":     "Sat 21:00 Sun 04:00",
		"Sun 00:00-04:00 Pacific/Auckland ": "Sat 11:00 Sat 15:00",
	} {
		w, err := parseWindow(text)
		require.NoError(t, err)
		opens, closes := w.next(now)
		require.Equal(t, want, opens.UTC().Format("Mon 15:04 ")+closes.UTC().Format("Mon 15:04"), text)
		require.True(t, closes.After(now), text)
	}
}

func TestALongNameIsCutAndStaysItsOwn(t *testing.T) {
	long := strings.Repeat("a.", 125)
	require.Empty(t, validation.IsDNS1123Subdomain(Name("Deployment", long+"b")))
	require.NotEqual(t, Name("Deployment", long+"b"), Name("Deployment", long+"c"))
}
