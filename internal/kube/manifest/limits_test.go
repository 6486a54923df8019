package manifest

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	aliased := func(times int) string {
		return "apiVersion: v1\nkind: A\na: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", times) + "]\n"
	}
	for content, complaint := range map[string]string{
		aliased(100_000):                        "its aliases would add",
		strings.Repeat(aliased(200)+"---\n", 5): "its aliases would add",
		"a: &a [*a]":                            "refer to themselves",
		`{"kind": "A", "a": ` + strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth) + `}`: "nested more than 200",
		strings.Repeat("[", 100_000): "invalid YAML",
	} {
		_, err := Parse("f", []byte(content))
		require.ErrorContains(t, err, complaint)
	}
}

// endless repeats a text.
type endless string

func (e endless) Read(into []byte) (int, error) {
	return copy(into, strings.Repeat(string(e), len(into)/len(e))), nil
}

func TestInputWithoutAnEndIsRefused(t *testing.T) {
	for _, c := range []struct{ start, repeated, complaint string }{
		{"", "\x00", "neither UTF-8 nor UTF-16"},
		{"kind: A\na: ", "x", "over 64 MiB"},
		{"kind: List\nitems:\n- a: ", "x", "over 64 MiB"},
		{"", `{"items":`, "nested more than 200"},
	} {
		err := Scan("f", io.MultiReader(strings.NewReader(c.start), endless(c.repeated)), func(*Object) {})
		require.ErrorContains(t, err, c.complaint)
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	sparse := filepath.Join(t.TempDir(), "dump.json")
	require.NoError(t, os.WriteFile(sparse, nil, 0o600))
	require.NoError(t, os.Truncate(sparse, MaxFileSize+1))
	_, err := Read([]string{sparse}, nil, nil)
	require.ErrorContains(t, err, "larger than 8 GiB")
}
