package rollout

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzARequestCountsOnceAndOnlyForItsRevision(f *testing.F) {
	corpus.Add(f, 300, "promote abc Progressing 1 2026-03-01T12:00:00Z", "abort abc now", "finish abc Progressing 0 now", "retry def Halted 1 now")
	f.Fuzz(func(t *testing.T, request string) {
		m := &machine{}
		m.Request, m.State = request, v1.PresetRolloutStatus{Phase: v1.PresetProgressing, Revision: "abc", Stage: 1}
		if verb := m.takeRequest(); verb != "" {
			words := strings.Split(request, " ")
			require.Equal(t, []string{string(verb), "abc"}, words[:2])
			require.True(t, verb == Abort || words[3] == "1", "it is for another stage")
		}
		require.LessOrEqual(t, len(m.State.Request), maxRequest)
		require.Empty(t, m.takeRequest())
	})
}
