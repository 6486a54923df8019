package compat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (in installation) testRuns(t *testing.T) {
	var offered []string
	for _, line := range frozen(t, "exits.txt") {
		want, command, _ := strings.Cut(line, " ")
		cmd := podsteward(t, in.home, strings.Fields(command)...)
		// Some would wait for ever for an operator that is broken.
		giveUp := time.AfterFunc(time.Minute, func() { _ = cmd.Cancel() })
		status, stdout, stderr := run(t, cmd)
		require.True(t, giveUp.Stop(), "podsteward %s did not end\n%s", command, stderr)
		if strconv.Itoa(status) != want {
			t.Errorf("podsteward %s exits with %d, not %s\n%s", command, status, want, stderr)
		}
		if strings.HasSuffix(command, "-o json") {
			offered = append(offered, shown(command, stdout)...)
		}
	}
	requireOffered(t, "output.txt", offered)
}

// Scripts choose by the values of these keys.
var enumerated = []string{"cause", "fault", "healthy", "phase", "reason", "result", "severity", "state", "type"}

// shown returns a line for each value in some JSON, with its path and kind. It is empty for other text.
func shown(source, text string) (lines []string) {
	var walk func(path, key string, value any)
	walk = func(path, key string, value any) {
		switch v := value.(type) {
		case object:
			for key, inner := range v {
				walk(path+"."+key, key, inner)
			}
		case []any:
			lines = append(lines, source+": "+path+" list")
			for _, inner := range v {
				walk(path+"[]", "", inner)
			}
		case float64:
			lines = append(lines, source+": "+path+" number")
		case nil:
		default:
			if slices.Contains(enumerated, key) {
				lines = append(lines, source+": "+path+" "+encode(v))
			} else {
				lines = append(lines, fmt.Sprintf("%s: %s %T", source, path, v))
			}
		}
	}
	var value any
	_ = json.Unmarshal([]byte(text), &value)
	walk("", "", value)
	return lines
}
