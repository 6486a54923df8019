package text

import (
	"strings"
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

func TestALineOfALogCanBeTakenOffAgain(t *testing.T) {
	require.Equal(t, "it fails", WithoutLog(WithLog("it fails", "says", "card 4111; its log says: more")))
	require.Equal(t, "wait... it passes", WithoutLog("wait... it passes"))
	abridged := Abridge(WithLog(strings.Repeat("word ", 80), "says", strings.Repeat("4111 ", 80)), 600)
	require.Contains(t, abridged, "4111")
	require.NotContains(t, WithoutLog(abridged), "4111")
}
