package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/query/why"
)

var errNegativeStuckFor = errors.New("--stuck-for cannot be negative")

func whyCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	var selector string
	var stuckFor time.Duration
	cmd := &cobra.Command{
		Use:   "why [POD | TYPE/NAME] [-n NAMESPACE | -A] [-l SELECTOR] [-f FILE] [-o json]",
		Short: "Say why pods are stuck, and what to do",
		Long: `Name the cause of each stuck pod, with the evidence and a next step. It reads the cluster with your own
credentials and needs no operator, or it reads saved pods and Events. A pod or workload that you name is
explained at once, whatever its age.

The exit status is 0 if nothing is stuck, 1 if something is, and 2 if the command failed.`,
		Example: `  podsteward why -n shop
  podsteward why deploy/web

  # Every fault in the cluster, however new
  podsteward why -A --stuck-for 0

  # From a dump; leave out podsteward where it is not installed
  kubectl get all,events,nodes,namespaces,podsteward -A -o json > dump.json
  podsteward why -f dump.json`,
		RunE: from.run(func(cmd *cobra.Command, args []string, opened opened) error {
			meter := newMeter(cmd.ErrOrStderr())
			q := why.Question{Scope: evidence.Scope{Reader: opened.Reader, Namespace: opened.namespace, Progress: meter.show}, Clock: from.clock}
			if opened.core != nil {
				q.Logs = logs.Reader{Pods: opened.core}.Tail
			} else {
				q.SavedAt = new(dump.Newest(opened.saved))
			}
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
			return printAnswer(cmd.OutOrStdout(), cmd.ErrOrStderr(), format, q, answer)
		}),
	}
	flags := cmd.Flags()
	from.addFlags(flags)
	flags.StringVarP(&selector, "selector", "l", "", "Look only at pods with these labels, as in app=web")
	flags.DurationVar(&stuckFor, "stuck-for", diagnose.DefaultStuckFor, "How long a trouble must have lasted; 0 shows faults at once")
	flags.VarP(&format, "output", "o", "Print json or yaml, with one item for each pod")
	return cmd
}
