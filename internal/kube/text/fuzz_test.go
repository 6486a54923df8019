package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzMessage(f *testing.F) {
	corpus.Add(f, 300, "plain words", "a\tb\r\n\x1b[31mred\u202e\xff 'ü' 世界", strings.Repeat("é", MaxMessage), "it ended; its log ends: ...")
	f.Fuzz(func(t *testing.T, s string) {
		printable := Printable(s)
		require.Equal(t, printable, Printable(printable))
		corpus.RequirePrintable(t, MaxMessage, Message(s))
		for _, limit := range []int{6, 7, 20, 101} {
			bound, abridged := Bound(printable, limit), Abridge(printable, limit)
			corpus.RequirePrintable(t, limit, bound, abridged)
			require.True(t, strings.HasPrefix(printable, strings.TrimSuffix(bound, "...")), bound)
			require.Equal(t, abridged, Abridge(abridged, limit))
		}
		require.Equal(t, "it ended", WithoutLog(Message(WithLog("it ended", "ends", s))))
	})
}
