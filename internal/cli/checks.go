package cli

import (
	"cmp"
	"fmt"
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
		Use:   "checks [-A] [-o json]",
		Short: "List the synthetic checks and their verdicts",
		Example: `  podsteward checks -A

  # The errors of all checks that fail
  podsteward checks -A -o json | jq -r '.items[] | select(.healthy == "False") | .message'`,
		Args: cobra.NoArgs,
		RunE: from.run(func(cmd *cobra.Command, _ []string, cluster opened) error {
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
	cmd.AddCommand(checksRunCommand())
	return cmd
}

func checkTable(checks []check.Summary, now time.Time) []byte {
	rows := [][]string{{"NAMESPACE", "NAME", "STATE", "HISTORY", "LAST RUN", "NEXT RUN", "SCHEDULE", "MESSAGE"}}
	for _, c := range checks {
		state := map[metav1.ConditionStatus]string{metav1.ConditionTrue: "Healthy", metav1.ConditionFalse: "Failing"}[c.Healthy]
		state, message, last, next := cmp.Or(state, "Pending"), "-", "-", "-"
		if c.Stale {
			state += ",Stale"
		}
		if c.Healthy == metav1.ConditionFalse {
			message = text.Bound(c.Reason+": "+c.Message, 120)
		}
		var history strings.Builder
		for _, run := range slices.Backward(c.Runs) {
			history.WriteString(map[v1.RunResult]string{v1.RunPassed: ".", v1.RunFailed: "F", v1.RunInterrupted: "i"}[run.Result])
			last = duration.HumanDuration(max(now.Sub(run.StartTime.Time), 0)) + " ago"
		}
		switch {
		case c.Running:
			next = "running"
		case c.Suspended:
			next = "suspended"
		case c.NextRunTime != nil && c.NextRunTime.After(now):
			next = "in " + duration.HumanDuration(c.NextRunTime.Sub(now))
		case c.NextRunTime != nil:
			next = "due"
		}
		rows = append(rows, []string{c.Namespace, c.Name, state, cmp.Or(history.String(), "-"), last, next, c.Schedule, message})
	}
	return table(rows)
}
