package manifest

import (
	"fmt"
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

func TestALongListGivesTheSameObjectsHoweverItIsRead(t *testing.T) {
	list := func(indent, first string) string {
		var text strings.Builder
		text.WriteString("apiVersion: v1\nitems:\n")
		for i := range 3 {
			item := fmt.Sprintf("- metadata: {name: p%d}\n# A comment\n\n  script: |\n    - %s\n  more: %s\n", i, strings.Repeat("x", longList/2), first)
			text.WriteString(indent + strings.ReplaceAll(strings.TrimSuffix(item, "\n"), "\n", "\n"+indent) + "\n")
			first = strings.Replace(first, "&a 1", "*a", 1)
		}
		return text.String() + "kind: PodList\n"
	}
	whole, err := Parse("f", []byte(list("", "&a 1")))
	require.NoError(t, err)
	for _, indent := range []string{"", "  "} {
		split, err := Parse("f", []byte(list(indent, "1")))
		require.NoError(t, err)
		require.Len(t, split, len(whole))
		for i := range split {
			require.Equal(t, Position{"f", 3 + 6*i}, split[i].Position)
			split[i].Position = whole[i].Position
		}
		require.Equal(t, whole, split)
	}
}
