package cli

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query"
)

// screenful is how many problems are shown to people.
const screenful = 10

type statusResult struct {
	Items    []query.Problem `json:"items"`
	Roots    []*root.Root    `json:"roots"`
	Warnings []string        `json:"warnings,omitempty"`
}

func statusCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	var stuckFor time.Duration
	cmd := &cobra.Command{
		Use:   "status [-A] [-o json]",
		Short: "Say whether anything is wrong, worst first",
		Long: `Show what to fix first, and then stuck workloads, failing checks, held rollouts and pods that lack their presets,
each with the command to run next. The exit status is 0 if nothing is wrong, 1 if something is, and 2 if the command failed.`,
		Example: `  podsteward status -A
  podsteward status -n shop -o json | jq -r '.items[].next'`,
		Args: cobra.NoArgs,
		RunE: from.run(func(cmd *cobra.Command, _ []string, cluster opened) error {
			meter := newMeter(cmd.ErrOrStderr())
			q := cluster.question(from.clock)
			q.Progress, q.StuckFor = meter.show, &stuckFor
			o, err := query.Status(cmd.Context(), q)
			meter.clear()
			if err != nil {
				return err
			}
			problems := o.Problems()
			warn(cmd.ErrOrStderr(), o.Warnings)
			scope := cmp.Or(cluster.namespace, "all namespaces") + ": " + o.Scope()
			result := statusResult{Items: problems, Roots: o.Roots, Warnings: o.Warnings}
			err = printResult(cmd.OutOrStdout(), format, result, func(out io.Writer) {
				printRootsInBrief(out, o.Roots)
				printProblems(out, problems, scope, cluster.namespace == "")
			})
			return cmp.Or(err, findingsIf(query.Wrong(problems) > 0))
		}),
	}
	from.connection.addFlags(cmd.Flags())
	addStuckFor(cmd, &stuckFor)
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml, with every problem")
	return cmd
}

func addStuckFor(cmd *cobra.Command, stuckFor *time.Duration) {
	cmd.Flags().DurationVar(stuckFor, "stuck-for", diagnose.DefaultStuckFor, "How long a pod's trouble must have lasted")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *stuckFor < 0 {
			return errNegativeStuckFor
		}
		return nil
	}
}

func printProblems(out io.Writer, problems []query.Problem, scope string, allNamespaces bool) {
	title := "Nothing is wrong"
	if wrong := query.Wrong(problems); wrong > 0 {
		title = text.Count(wrong, "problem")
	} else if len(problems) > 0 {
		title += " yet"
	}
	block{out}.title(title + " in " + scope)
	for _, p := range problems[:min(len(problems), screenful)] {
		what := p.Subject
		if (allNamespaces || p.Type == "Operator") && p.Namespace != "" {
			what += " in " + p.Namespace
		}
		what += ": " + p.Reason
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
