package preset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// envOf turns "A=1 B=$(A)" into YAML.
func envOf(short string) string {
	var entries []string
	for entry := range strings.FieldsSeq(short) {
		name, value, _ := strings.Cut(entry, "=")
		entries = append(entries, "{name: '"+name+"', value: '"+value+"'}")
	}
	return "env: [" + strings.Join(entries, ", ") + "]"
}

func TestVariablesAreOrderedToExpand(t *testing.T) {
	for _, c := range []struct{ name, own, first, second, want, unexpanded string }{
		{name: "unrelated ones go last", own: "A B", first: "X", want: "A B X"},
		{name: "before the first that refers to it", own: "A B=$(X) C=$(X)", first: "X", want: "A X B C"},
		{name: "after those it refers to", own: "A B", first: "X=$(B)", want: "A B X"},
		{name: "both at once", own: "A B=$(X) C", first: "X=$(A)", want: "A X B C"},
		{name: "through a chain", own: "A=$(X)", first: "X=$(Z) Z", want: "Z X A"},
		{name: "across presets", own: "A=$(Z)", first: "X", second: "Z=$(X)", want: "X Z A"},
		{name: "across presets, the other way", own: "A", first: "X=$(Z)", second: "Z", want: "A Z X"},
		{name: "an overridden one moves after what it needs", own: "A=old B C", first: "A=$(B)", want: "B A C"},
		{name: "an escaped reference is none", own: "A=$$(X)", first: "X", want: "A X"},
		{name: "an escape before a reference", own: "A=$$$(X)", first: "X", want: "X A"},
		{name: "the pod's own order is not corrected", own: "A=$(B) B", first: "X", want: "A B X"},
		{name: "a reference to itself", own: "A", first: "X=$(X):more", want: "A X"},
		{name: "no order can do it", own: "A=$(X) B", first: "X=$(B)", want: "X A B", unexpanded: "$(B) in spec.containers[app].env[X]"},
		{name: "a cycle", own: "A", first: "X=$(Z) Z=$(X)", want: "A Z X", unexpanded: "$(X) in spec.containers[app].env[Z]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := admit(t, podOf(t, "spec: {containers: [{name: app, "+envOf(c.own)+"}]}"),
				presetsOf(t, "a", "onConflict: Override, "+envOf(c.first), "b", envOf(c.second)))
			var names []string
			for _, v := range result.Pod.Spec.Containers[0].Env {
				names = append(names, v.Name)
			}
			require.Equal(t, c.want, strings.Join(names, " "))
			if c.unexpanded == "" {
				require.Empty(t, result.Warnings)
			} else {
				require.Len(t, result.Warnings, 1)
				require.Contains(t, result.Warnings[0].Message, c.unexpanded+" will not be expanded")
			}
		})
	}
}
