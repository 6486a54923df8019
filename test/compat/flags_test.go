package compat

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	helpSection = regexp.MustCompile(`(?m)^(.*):\n((?:  .*\n)+)`)
	// The shorthand, name, type and default. A switch shows no type.
	helpFlag = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  .*?(?: \(default ([^$].*)\))?$`)
)

func TestCommandsKeepTheirAliasesAndFlags(t *testing.T) {
	home := t.TempDir()
	var offered []string
	var visit func(path ...string)
	visit = func(path ...string) {
		status, help, stderr := run(t, podsteward(t, home, slices.Concat(path, []string{"--help"})...))
		require.Zero(t, status, stderr)
		command := strings.Join(append([]string{"podsteward"}, path...), " ")
		// An unknown command gets its parent's help.
		require.Contains(t, help, "Usage:\n  "+command)
		offered = append(offered, command)
		for _, section := range helpSection.FindAllStringSubmatch(strings.ReplaceAll(help, home, "~"), -1) {
			switch title, body := section[1], section[2]; {
			case title == "Aliases":
				for alias := range strings.SplitSeq(strings.TrimSpace(body), ", ") {
					offered = append(offered, command+" has the alias "+alias)
				}
			case strings.HasSuffix(title, "Commands"):
				for line := range strings.Lines(body) {
					visit(slices.Concat(path, strings.Fields(line)[:1])...)
				}
			case strings.HasSuffix(title, "Flags"):
				for _, flag := range helpFlag.FindAllStringSubmatch(body, -1) {
					offered = append(offered, strings.TrimSpace(command+" "+flag[2]+flag[3]+" "+flag[4]))
					if flag[1] != "" {
						offered = append(offered, command+" "+flag[2]+" is "+flag[1])
					}
				}
			}
		}
	}
	visit()
	// It is hidden, but checker pods run it.
	visit("probe")
	requireOffered(t, "flags.txt", offered)
}
