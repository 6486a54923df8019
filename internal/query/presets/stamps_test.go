package presets

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

func TestOnlyACompleteAnswerRulesAPresetOut(t *testing.T) {
	stamped := map[string]int{"old": 2}
	for name, c := range map[string]struct {
		covering admission.Covering
		want     []Hidden
	}{
		"complete":  {admission.Covering{Names: []string{"new"}, Complete: true}, []Hidden{{"new", new(true), 0}, {"old", new(false), 2}}},
		"cut short": {admission.Covering{Names: []string{"new"}}, []Hidden{{"new", new(true), 0}, {"old", nil, 2}}},
		"none":      {admission.Covering{}, []Hidden{{"old", nil, 2}}},
	} {
		require.Equal(t, c.want, hiddenOf(c.covering, stamped), name)
	}
}
