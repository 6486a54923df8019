package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/query/wait"
)

func itemOf(name string, state wait.State, message string) wait.Item {
	target := wait.Target{Kind: workload.Deployment, Namespace: "shop", Name: name}
	return wait.Item{Target: target, Namespace: "shop", Object: target.String(), State: state, Message: message}
}

func TestALogGetsChangesAndAHeartbeat(t *testing.T) {
	var out bytes.Buffer
	clock := clocktesting.NewFakeClock(time.Time{})
	b := newBoard(&out, clock)
	for second := range 100 {
		items := []wait.Item{itemOf("web", wait.Waiting, "0 of 1 \x1b[2J"), itemOf("api", wait.Waiting, "0 of 2")}
		if second >= 5 {
			items[1] = itemOf("api", wait.Succeeded, "rolled out")
		}
		b.show(items, map[bool]error{true: fmt.Errorf("port %d refused", second)}[second >= 10 && second < 20])
		clock.Step(time.Second)
	}
	b.clear()
	require.Equal(t, `    0s  Deployment/web: 0 of 1 \x1b[2J
    0s  Deployment/api: 0 of 2
    5s  Deployment/api: rolled out
   10s  The cluster cannot be read, trying again: port 10 refused
   20s  The cluster can be read again
 1m20s  Still waiting for Deployment/web
`, out.String())
}

func TestATerminalIsRedrawnInPlaceAndWithinItsHeight(t *testing.T) {
	var out bytes.Buffer
	b := newBoard(&out, clocktesting.NewFakeClock(time.Time{}))
	b.inPlace = true
	items := append(slices.Repeat([]wait.Item{itemOf("api", wait.Succeeded, "rolled out")}, 100), itemOf("web", wait.Waiting, "one\nline"))
	b.show(items, nil)
	lines := strings.Split(out.String(), "\n")
	require.Len(t, lines, 1+boardRows+1)
	require.Contains(t, lines[0], "Waiting for 1 of 101 workloads (0s)")
	require.Regexp(t, `Deployment/web +one\\nline`, lines[1])
	out.Reset()
	b.clear()
	require.Equal(t, "\x1b[13F\x1b[J", out.String())
}

func TestAPodCannotSpeakToGitHubActions(t *testing.T) {
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a,b.yaml", nil, 0o600))
	log := []string{"starting", "::add-mask::a", "\u00a0::stop-commands::b", "see ##[error]c", "d\n::warning::e"}
	item := itemOf("web", wait.Failed, "100% broken")
	item.Reason, item.Troubles = wait.PodsFail, []*triage.Trouble{{Finding: &diagnose.Finding{Pod: "web-1", Log: log}, Subject: &kubepod.Pod{}}}
	answer := wait.Answer{Result: wait.Failed, Items: []wait.Item{item}, Roots: []*root.Root{{
		Object: "Deployment/web", Cause: root.BadRevision, Certainty: root.Likely, Message: "it fails", Fix: "go back", Evidence: log[4:],
		Affects: []root.Affected{{Namespace: "shop", Object: "Deployment/web"}},
	}}}

	var stdout, stderr bytes.Buffer
	cmd := &cobra.Command{}
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	guardWorkflow(cmd).ofAnswer(answer, positions{item.Target: manifest.Position{File: "./a,b.yaml", Line: 7}})
	require.Equal(t, `::error title=Deployment/web in shop%3A PodsFail,file=a%2Cb.yaml,line=7::100%25 broken%0A`+
		`Root: Deployment/web: BadRevision (Likely)%0Ait fails%0Ad\n::warning::e%0AFix: go back`+"\n", stderr.String())

	printWait(cmd.OutOrStdout(), answer, "9s", time.Time{})
	require.Contains(t, stdout.String(), ": :add-mask::a")
	require.NotRegexp(t, `(?m)^[\s\x{a0}]*::|##\[`, stdout.String())
	stdout.Reset()
	require.NoError(t, printAs(cmd.OutOrStdout(), "json", answer))
	require.True(t, json.Valid(stdout.Bytes()))
	require.NotContains(t, stdout.String(), "##[")
}

func TestFilesGiveTheirWorkloadsWithTheirOwnNamespaces(t *testing.T) {
	cmd := &cobra.Command{}
	cmd.SetIn(strings.NewReader(`{apiVersion: v1, kind: List, items: [
  {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: data}},
  {apiVersion: v1, kind: Service, metadata: {name: web}},
  {apiVersion: batch/v1, kind: Job, metadata: {name: seed}}]}`))
	choice, declared, err := waitFlags{files: []string{"-"}}.choose(cmd, nil, false)
	require.NoError(t, err)
	declared = settle(&choice, declared, "shop")
	require.Equal(t, []wait.Target{{Kind: workload.StatefulSet, Namespace: "data", Name: "db"}, {Kind: workload.Job, Namespace: "shop", Name: "seed"}}, choice.Targets)
	require.Equal(t, 1, declared[choice.Targets[1]].Line)
}
