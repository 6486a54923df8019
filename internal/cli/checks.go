package cli

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func checksCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	cmd := &cobra.Command{
		Use:   "checks [NAME] [-A] [-o json]",
		Short: "List the synthetic checks and their verdicts, or show the runs of one",
		Example: `  podsteward checks -A
  podsteward checks storefront -n shop

  # The errors of all checks that fail
  podsteward checks -A -o json | jq -r '.items[] | select(.healthy == "False") | .message'`,
		Args: cobra.MaximumNArgs(1),
		RunE: from.run(func(cmd *cobra.Command, args []string, cluster opened) error {
			if len(args) == 1 {
				return showCheck(cmd, cluster, path.Base(args[0]), format, from.clock.Now())
			}
			now, checks := from.clock.Now(), []check.Summary{}
			err := list.Each(cmd.Context(), cluster.Reader, &v1.SyntheticCheckList{}, func(c *v1.SyntheticCheck) error {
				checks = append(checks, check.Summarize(c, now))
				return nil
			}, client.InNamespace(cluster.namespace))
			switch {
			case err != nil:
			case format != "":
				err = printAs(cmd.OutOrStdout(), format, items[check.Summary]{Items: checks})
			case len(checks) == 0:
				_, err = fmt.Fprintf(cmd.ErrOrStderr(), "No checks found in %s.\n", cmp.Or(cluster.namespace, "any namespace"))
			default:
				_, err = cmd.OutOrStdout().Write(checkTable(checks, now))
			}
			return err
		}),
	}
	from.connection.addFlags(cmd.Flags())
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml, with each check's runs")
	cmd.AddCommand(checksRunCommand(), checksSilenceCommand())
	return cmd
}

func checkTable(checks []check.Summary, now time.Time) []byte {
	rows := [][]string{{"NAMESPACE", "NAME", "STATE", "HISTORY", "LAST RUN", "NEXT RUN", "SCHEDULE", "MESSAGE"}}
	for _, c := range checks {
		message, last := "-", "-"
		if c.Healthy == metav1.ConditionFalse {
			message = text.Bound(c.Reason+": "+c.Message, 120)
		}
		if len(c.Roots) > 0 {
			message = text.Bound(check.DescribeRoot(c.Roots[0]), 120)
		}
		if c.RunnerFault != nil {
			message = text.Bound("its runner has "+c.RunnerFault.Reason+": "+c.RunnerFault.Message, 120)
		}
		var history strings.Builder
		for _, run := range slices.Backward(c.Runs) {
			history.WriteString(map[v1.RunResult]string{v1.RunPassed: ".", v1.RunFailed: "F", v1.RunInterrupted: "i"}[run.Result])
			last = duration.HumanDuration(max(now.Sub(run.StartTime.Time), 0)) + " ago"
		}
		rows = append(rows, []string{c.Namespace, c.Name, checkState(c), cmp.Or(history.String(), "-"), last, nextRun(c, now), c.Schedule, message})
	}
	return table(rows)
}

func checkState(c check.Summary) string {
	var states []string
	if state := map[metav1.ConditionStatus]string{metav1.ConditionTrue: "Healthy", metav1.ConditionFalse: "Failing"}[c.Healthy]; c.Reason != v1.ReasonStale {
		states = append(states, cmp.Or(state, "Pending"))
	}
	if c.Stale {
		states = append(states, "Stale")
	}
	if c.Silence != nil {
		states = append(states, "Silenced")
	}
	return cmp.Or(strings.Join(states, ","), "Pending")
}

func nextRun(c check.Summary, now time.Time) string {
	switch {
	case c.Running:
		return "running"
	case c.Suspended:
		return "suspended"
	case c.NextRunTime == nil:
		return "-"
	case c.NextRunTime.After(now):
		return "in " + duration.HumanDuration(c.NextRunTime.Sub(now))
	}
	return "due"
}
