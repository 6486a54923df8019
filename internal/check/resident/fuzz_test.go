package resident

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzReport(f *testing.F) {
	corpus.Add(f, 400, `[{"start":"2030-07-01T11:59:00.000000Z","duration":1000000000}]`,
		`[{"start":"2030-07-01T11:00:00.000000Z","errors":["secret-uuid\n"],"failedTargets":[{"host":"db"}]},{"start":"2030-07-01T12:00:30.000000Z","request":"now"}]`,
		`[{"duration":1}]`, `[{"start":"2030-07-01T11:00:00.000000Z","duration":-1},{"start":"2030-07-01T11:01:00.000000Z","duration":9000000000000000000}]`,
		`[{"start":"2030-07-01T11:00:00.000000Z"},{"start":"2030-07-01T10:00:00.000000Z","request":"now"}]`)
	f.Fuzz(func(t *testing.T, runs string) {
		c := resident(t, "c", `dns: {}`)
		c.Annotations = map[string]string{v1.RunRequestAnnotation: "now"}
		from, sent := Sender{Key: Key(c), UUID: "secret-uuid"}, report(c)
		if json.Unmarshal([]byte(runs), &sent.Runs) != nil {
			return
		}
		Record(c, from, sent, noon)
		for _, run := range c.Status.Runs {
			corpus.RequirePrintable(t, text.MaxMessage, slices.Concat(run.Errors, run.PublicErrors)...)
			require.NotContains(t, strings.Join(run.Errors, "\n"), from.UUID)
			require.Equal(t, len(run.Errors) == 0, run.Result == v1.RunPassed)
			require.False(t, run.StartTime.IsZero(), "the API server would refuse the status")
			require.WithinRange(t, run.StartTime.Add(run.Duration.Duration), run.StartTime.Time, noon.Add(maxAhead))
		}
		once := c.DeepCopy()
		Record(c, from, sent, noon)
		require.Equal(t, once, c, "a report that is sent again changes nothing")
	})
}
