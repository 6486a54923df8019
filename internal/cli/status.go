package cli

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query"
	"github.com/podsteward/podsteward/internal/query/why"
)

// screenful is how many problems are shown to people.
const screenful = 10

func statusCommand() *cobra.Command {
	cluster := newConnection()
	var format outputFormat
	var stuckFor time.Duration
	cmd := &cobra.Command{
		Use:   "status [-A] [-o json]",
		Short: "Say whether anything is wrong, worst first",
		Long: `Show stuck workloads, failing checks, held rollouts and pods that are behind their presets, each with the command to
run next. The exit status is 0 if nothing is wrong, 1 if something is, and 2 if the command failed.`,
		Example: `  podsteward status -A
  podsteward status -n shop -o json | jq -r '.items[].next'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if stuckFor < 0 {
				return errNegativeStuckFor
			}
			reader, namespace, err := cluster.open()
			if err != nil {
				return err
			}
			meter := newMeter(cmd.ErrOrStderr())
			o, err := query.Status(cmd.Context(), why.Question{Scope: evidence.Scope{Reader: reader, Namespace: namespace, Progress: meter.show}, Clock: cluster.clock, StuckFor: &stuckFor})
			meter.clear()
			if err != nil {
				return err
			}
			problems := o.Problems()
			warn(cmd.ErrOrStderr(), o.Warnings)
			if format != "" {
				err = printAs(cmd.OutOrStdout(), format, items[query.Problem]{Items: problems, Warnings: o.Warnings})
			} else {
				printProblems(cmd.OutOrStdout(), problems, cmp.Or(namespace, "all namespaces")+": "+o.Scope())
			}
			return cmp.Or(err, findingsIf(query.Wrong(problems, "") > 0))
		},
	}
	cluster.addFlags(cmd.Flags())
	cmd.Flags().DurationVar(&stuckFor, "stuck-for", diagnose.DefaultStuckFor, "How long a pod's trouble must have lasted")
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml, with every problem")
	return cmd
}

func printProblems(out io.Writer, problems []query.Problem, scope string) {
	title := "Nothing is wrong"
	if wrong := query.Wrong(problems, ""); wrong > 0 {
		title = text.Count(wrong, "problem")
	} else if len(problems) > 0 {
		title += " yet"
	}
	block{out}.title(title + " in " + scope)
	for _, p := range problems[:min(len(problems), screenful)] {
		what := p.Subject + ": " + p.Reason
		if p.Pods > 1 {
			what += " (" + text.Count(p.Pods, "pod") + ")"
		}
		colour := map[query.Severity]style{query.Critical: red, query.Degraded: yellow, query.Notice: faint}[p.Severity]
		_, _ = fmt.Fprintf(out, "%s %s\n         %s\n", paint(out, colour, fmt.Sprintf("%-8s", p.Severity)),
			text.Printable(text.Bound(what+": "+p.Message, 140)), paint(out, faint, p.Next))
	}
	if rest := problems[min(len(problems), screenful):]; len(rest) > 0 {
		counts, kinds := map[string]int{}, []string{}
		for _, p := range rest {
			counts[p.Reason]++
			if counts[p.Reason] == 1 {
				kinds = append(kinds, p.Reason)
			}
		}
		for i, kind := range kinds {
			kinds[i] = fmt.Sprint(counts[kind], " ", kind)
		}
		_, _ = fmt.Fprintln(out, text.Printable("Also "+text.Some(kinds, 5)+"; -o json or podsteward ui shows all."))
	}
}
