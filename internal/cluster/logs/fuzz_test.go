package logs

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzEnd(f *testing.F) {
	corpus.Add(f, 200, "one\n\n\x1b[1;31mtwo\x1b[0m\tthree\xff\nfour\nfive", "a\n"+strings.Repeat("é", lineEdge)+"\nb\n", strings.Repeat("long ", lineEdge))
	f.Fuzz(func(t *testing.T, log string) {
		const keep = 3
		whole, pieces := NewEnd(keep), NewEnd(keep)
		_, _ = whole.Write([]byte(log))
		for piece := range slices.Chunk([]byte(log), 1+len(log)%97) {
			_, _ = pieces.Write(piece)
		}
		end := string(whole.Bytes(keep))
		require.Equal(t, end, string(pieces.Bytes(keep)), "written in pieces")
		require.LessOrEqual(t, len(end), keep*(2*lineEdge+len("...")))
		require.True(t, len(log) > 2*lineEdge || strings.HasSuffix(log, end), "%q", end)

		lines := Printable([]byte(log), keep)
		require.LessOrEqual(t, len(lines), keep)
		corpus.RequirePrintable(t, MaxLineLength, lines...)
		require.Equal(t, lines, Printable([]byte(strings.ReplaceAll(log, "\n", "\r\n")), keep), "with CRLF")
	})
}
