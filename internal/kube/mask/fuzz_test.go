package mask

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzText(f *testing.F) {
	corpus.Add(f, 300, `password="a" --token b://c:d@e secret: |`, "user: me\nsecret: |\n  one\n  two\nport: 80\n",
		`{"apiKey": "abc123", "url": "https://h/x?token=abc"} Authorization: Bearer abcdef`, "<password>x</password> mysql -pabc -h db")
	f.Fuzz(func(t *testing.T, s string) {
		masked := Text(s)
		require.LessOrEqual(t, strings.Count(masked, "\n"), strings.Count(s, "\n"))
		require.True(t, masked == s || strings.Contains(masked, Mark), "it changed without a mark: %q", masked)
		require.True(t, utf8.ValidString(masked) || !utf8.ValidString(s), "it cut a character: %q", masked)
		require.NotContains(t, Text("postgres://me:pl4nt3d@db/shop\n"+strings.ReplaceAll(s, "pl4nt3d", "")), "pl4nt3d")
		arguments := strings.Split(s, " ")
		require.Len(t, Arguments(arguments), len(arguments))
	})
}
