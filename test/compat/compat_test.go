// Package compat fails if something that the last release offers has gone or narrowed: see docs/compatibility.md.
// It names nothing under internal/, so that code can move: it runs the binary, renders the chart, and reads types.
package compat

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

var freeze = flag.Bool("freeze", false, "test the released tree instead of the working tree, and add what it offers to the lists in testdata")

func released(t *testing.T) string {
	status, stdout, stderr := run(t, exec.CommandContext(t.Context(), "../released"))
	require.Zero(t, status, stderr)
	return strings.TrimSpace(stdout)
}

// tested is the tree under test.
func tested(t *testing.T) string {
	if *freeze {
		return released(t)
	}
	tree, err := filepath.Abs("../..")
	require.NoError(t, err)
	return tree
}

// podsteward has none of the user's environment, so it can find no cluster but the one in home.
func podsteward(t *testing.T, home string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), filepath.Join(tested(t), "bin/podsteward"), args...) //nolint:gosec // The arguments are the test's.
	cmd.Dir, cmd.Env = "testdata", []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "kubeconfig")}
	return cmd
}

func run(t *testing.T, cmd *exec.Cmd) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err, "run these tests with make test-compat")
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

func read(t require.TestingT, path ...string) string {
	content, err := os.ReadFile(filepath.Join(path...)) //nolint:gosec // The path is the test's.
	require.NoError(t, err)
	return string(content)
}

// object is decoded JSON or YAML.
type object = map[string]any

func parse[T any](t require.TestingT, text string) (value T) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

// frozen returns the lines of a list in testdata, without its comments.
func frozen(t require.TestingT, list string) []string {
	return slices.DeleteFunc(strings.Split(read(t, "testdata", list), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func missing(promised, offered []string) []string {
	return slices.DeleteFunc(slices.Clone(promised), func(line string) bool { return slices.Contains(offered, line) })
}

// requireNone lists each broken promise on a line of its own.
func requireNone(t require.TestingT, broken []string, what string) {
	if len(broken) > 0 {
		require.Fail(t, what+":\n"+strings.Join(broken, "\n"), "see docs/compatibility.md")
	}
}

// requireOffered fails unless each line of a list is among those offered.
func requireOffered(t require.TestingT, list string, offered []string) {
	requireNone(t, missing(frozen(t, list), offered), "promised in testdata/"+list+", but gone or changed")
	if *freeze {
		lines := slices.Compact(slices.Sorted(slices.Values(offered)))
		require.NoError(t, os.WriteFile(filepath.Join("testdata", list), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	}
}

// closest takes a list whose lines are "GROUP: MEMBER", and gives each group the members of the candidate that lacks
// the fewest of its own. That finds a type by what it has, whatever it is called.
func closest(promised []string, candidates [][]string, lacks func(promised, offered []string) []string) (offered []string) {
	groups := map[string][]string{}
	for _, line := range promised {
		group, member, _ := strings.Cut(line, ": ")
		groups[group] = append(groups[group], member)
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		best := slices.MinFunc(candidates, func(a, b []string) int {
			if more := len(lacks(groups[group], a)) - len(lacks(groups[group], b)); more != 0 {
				return more
			}
			return len(a) - len(b)
		})
		for _, member := range slices.Concat(best, missing(groups[group], lacks(groups[group], best))) {
			offered = append(offered, group+": "+member)
		}
	}
	return offered
}

func TestAGroupMustBeOfferedByOneCandidate(t *testing.T) {
	promised := []string{"cause: A", "cause: B", "cause: C"}
	assert.Empty(t, missing(promised, closest(promised, [][]string{{"A"}, {"A", "B", "C", "D"}}, missing)))
	assert.Equal(t, []string{"cause: C"}, missing(promised, closest(promised, [][]string{{"C"}, {"A", "B"}}, missing)))
}
