// Package corpus gives fuzz tests a short run in go test, which by itself only replays their seeds. The inputs are the
// same in every run. test/fuzz searches further.
package corpus

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// Add adds the seeds to a fuzz test that takes one string, and so many mutations of them.
func Add(f *testing.F, mutations int, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // A failure must repeat.
	for i := range mutations {
		input := seeds[i%len(seeds)]
		for range 1 + random.IntN(3) {
			input = mutate(random, input, seeds[random.IntN(len(seeds))])
		}
		f.Add(input)
	}
}

// awkward texts are those that flipping a bit would seldom give.
var awkward = []string{"\x00", "\x1b[2J", "\r", "\n", "\t", "\xff", "\u0085", "\u202e", "\ufeff", "é", `"`, `\`, "-", "null", "99999999999999999999"}

func mutate(random *rand.Rand, input, other string) string {
	before, piece, after := divide(random, input)
	switch random.IntN(6) {
	case 0: // Splice.
		_, piece, _ = divide(random, other)
	case 1: // Cut out.
		piece = ""
	case 2: // Cut short.
		after = ""
	case 3: // Repeat, mostly a few times.
		piece = strings.Repeat(piece, 2<<random.IntN(1+random.IntN(8)))
	case 4: // Flip.
		if piece != "" {
			piece = string([]byte{piece[0] ^ 1<<random.IntN(8)}) + piece[1:]
		}
	default:
		piece += awkward[random.IntN(len(awkward))]
	}
	return before + piece + after
}

// divide keeps the piece short, so that most of an input still parses.
func divide(random *rand.Rand, text string) (before, piece, after string) {
	start := random.IntN(len(text) + 1)
	end := min(start+1+random.IntN(16), len(text))
	return text[:start], text[start:end], text[end:]
}

// RequirePrintable ends the test unless each text is UTF-8 of at most limit bytes, with nothing that a terminal acts on.
func RequirePrintable(t *testing.T, limit int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if len(text) > limit {
			t.Fatalf("%q has %d bytes, and may have %d", text, len(text), limit)
		}
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("%q is not printable", text)
		}
	}
}
