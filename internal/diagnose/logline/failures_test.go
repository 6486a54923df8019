package logline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const refused = "dial tcp 10.96.4.7:5432: connect: connection refused"

func TestRepeatsAreOneFailureAndTheLatestComesFirst(t *testing.T) {
	failures := failuresIn("attempt 1: " + refused + "\nlookup cache: no such host\nattempt 2: " + refused + "\n\tat main.go:12\ngiving up")
	require.Len(t, failures, 2)
	assert.Equal(t, &Failure{Kind: Refused, Line: "attempt 2: " + refused, Count: 2, Followed: 1, Addresses: []Address{{Host: "10.96.4.7", Port: 5432}}}, failures[0])
	assert.Equal(t, Unresolved, failures[1].Kind)
}

func TestAFailureGoesOnUntilItIsOldOrOver(t *testing.T) {
	for name, c := range map[string]struct {
		log  string
		want bool
	}{
		"a minute ago":                       {"2030-03-04T11:59:00Z " + refused, true},
		"an hour ago":                        {"2030-03-04T11:00:00Z " + refused, false},
		"with no time, near the end":         {refused + "\nGET /", true},
		"with no time, long before the end":  {refused + strings.Repeat("\nGET /", 40), false},
		"it has connected since":             {refused + "\nConnected to the database", false},
		"it had connected before":            {"Connected to the database\n" + refused, true},
		"it is still not connected":          {refused + "\nnot connected to the database", true},
		"it has connected to something else": {refused + "\nconnected to cache:6379", true},
		"a panic was recovered":              {refused + "\nrecovered from a panic", true},
	} {
		t.Run(name, func(t *testing.T) {
			failures := failuresIn(c.log)
			require.Len(t, failures, 1)
			assert.Equal(t, c.want, failures[0].Ongoing(now))
		})
	}
}

func TestAWarningIsMild(t *testing.T) {
	for prefix, want := range map[string]bool{
		"WARN": true, "W0304 11:59:00.000000": true, `{"level":"info"}`: true, `{"level":40}`: true,
		"": false, "ERROR no debug info:": false, `{"level":50}`: false,
	} {
		assert.Equal(t, want, failuresIn(prefix + " " + refused)[0].Mild, prefix)
	}
}

func TestALogInWhichEveryLineDiffersGivesFewFailures(t *testing.T) {
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("lookup host-%d: no such host", i))
	}
	failures := Failures(lines, now)
	require.Len(t, failures, maxFailures)
	assert.Equal(t, lines[299], failures[0].Line)
}
