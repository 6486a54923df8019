package text

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBoundCutsBetweenCharacters(t *testing.T) {
	require.Equal(t, "ééé", Bound("ééé", 6))
	require.Equal(t, "é...", Bound("éééé", 6))
}

func TestPrintableSpellsOutControls(t *testing.T) {
	require.Equal(t, `a "é" \x1b[2J\n\u202e`, Printable("a \"é\" \x1b[2J\n\u202e"))
}
