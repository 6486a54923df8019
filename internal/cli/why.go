package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/cluster/kinds"
	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/query/restart"
	"github.com/podsteward/podsteward/internal/query/why"
)

var errNegativeStuckFor = errors.New("--stuck-for cannot be negative")

func whyCommand() *cobra.Command {
	from := newSource()
	var format whyFormat
	var selector string
	var strict bool
	var restarted restartFlags
	var stuckFor time.Duration
	cmd := &cobra.Command{
		Use:   "why [POD | TYPE/NAME] [-n NAMESPACE | -A] [-l SELECTOR] [--if-restarted [--node NAME]] [-f FILE] [-o json | -o html]",
		Short: "Say why pods are stuck, and what to do",
		Long: `Name the roots, which are the things to fix, and then the cause of each stuck pod. It reads the cluster with your
own credentials and needs no operator, or it reads a dump. A pod or workload that you name is explained at once,
whatever its age.

The exit status is 0 if nothing is stuck, 1 if something is, and 2 if the command failed. With --strict, a root
that is Certain or Likely gives 1 too, even if every pod is ready.

With --if-restarted, name the roots that would appear if the running pods were replaced now. Nothing is changed.
The exit status is 1 if a pod would not come back or would block the drain. With --strict, it is 1 too if a root
is only Possible or something could not be checked.`,
		Example: `  podsteward why -n shop
  podsteward why deploy/web

  # Every fault in the cluster, however new
  podsteward why -A --stuck-for 0

  # Before a drain
  podsteward why --if-restarted --node worker-3

  # For a ticket
  podsteward why -n shop -o html >shop.html

  # From a dump
  podsteward dump -n shop -o shop.tar.gz
  podsteward why -n shop -f shop.tar.gz`,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return restarted.check(cmd) },
		RunE: from.run(func(cmd *cobra.Command, args []string, opened opened) error {
			meter := newMeter(cmd.ErrOrStderr())
			q := opened.question(from.clock)
			q.Progress = meter.show
			var err error
			if q.Kind, q.Name, err = opened.target(args); err != nil {
				return err
			}
			if selector != "" && q.Name != "" {
				return errors.New("give a name or a selector, not both")
			}
			if selector != "" {
				if q.Selector, err = labels.Parse(selector); err != nil {
					return fmt.Errorf("--selector: %w", err)
				}
			}
			if restarted.asked {
				answer, err := restart.Ask(cmd.Context(), restarted.question(cmd, opened, q))
				meter.clear()
				if err != nil {
					return err
				}
				return printForecast(cmd.OutOrStdout(), cmd.ErrOrStderr(), format, strict, q, answer)
			}
			if cmd.Flags().Changed("stuck-for") {
				q.StuckFor = &stuckFor
			}
			if stuckFor < 0 {
				return errNegativeStuckFor
			}
			answer, err := why.Ask(cmd.Context(), q)
			meter.clear()
			if err != nil {
				return err
			}
			sure := slices.ContainsFunc(answer.Roots, func(r *root.Root) bool { return r.Certainty != root.Possible })
			return cmp.Or(printAnswer(cmd.OutOrStdout(), cmd.ErrOrStderr(), format, q, answer), findingsIf(strict && sure))
		}),
	}
	flags := cmd.Flags()
	from.addFlags(flags)
	restarted.add(cmd)
	flags.StringVarP(&selector, "selector", "l", "", "Look only at pods with these labels, as in app=web")
	flags.DurationVar(&stuckFor, "stuck-for", diagnose.DefaultStuckFor, "How long a trouble must have lasted; 0 shows faults at once")
	flags.VarP(&format, "output", "o", "Print json or yaml, with every root and one item for each pod; or html, as one file for a ticket")
	flags.BoolVar(&strict, "strict", false, "Also exit with 1 for a root that is Certain or Likely while no pod is stuck")
	return cmd
}

// question is about all that was opened.
func (o opened) question(clock clock.PassiveClock) why.Question {
	q := why.Question{Scope: evidence.Scope{Reader: o.Reader, Namespace: o.namespace}, Clock: clock}
	if o.saved != nil {
		q.SavedAt, q.Logs, q.CustomKinds = new(dump.Newest(o.saved)), o.saved.Lines, func() ([]ownership.Kind, error) { return o.saved.SavedKinds(), nil }
		return q
	}
	q.Logs = logs.Reader{Pods: o.core}.Lines
	q.CustomKinds = func() ([]ownership.Kind, error) {
		served, _, err := kinds.Discover(o.discovery)
		return slices.DeleteFunc(served.All, func(k ownership.Kind) bool { return !k.Collected }), err
	}
	return q
}
