package admission

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAnswerThatIsMissingOrCutShortIsNotComplete(t *testing.T) {
	two := CoveringWarnings([]string{"b", "a"})
	for name, c := range map[string]struct {
		warnings []string
		want     Covering
	}{
		"among others": {append([]string{"another webhook's"}, two...), Covering{Names: []string{"a", "b"}, Complete: true}},
		"none covers":  {CoveringWarnings(nil), Covering{Complete: true}},
		"cut short":    {two[:2], Covering{Names: []string{"a"}}},
		"no answer":    {[]string{"the preset injects nothing"}, Covering{}},
	} {
		require.Equal(t, c.want, ReadCovering(c.warnings), name)
	}
}
