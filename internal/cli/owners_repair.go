package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/query/owners"
)

func ownersRepairCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	var apply, drop bool
	cmd := &cobra.Command{
		Use:   "repair [-A] [--apply]",
		Short: "Show how faulty owner references can be corrected, and with --apply do so",
		Long: `Correct a reference only if an object that can be the owner has its UID, and only if the object is then sure not to
be collected.

The exit status is 0 if no fault is left, 1 if one is, and 2 if the command or an edit failed.`,
		Example: `  podsteward owners repair -n shop
  podsteward owners repair -n shop --apply`,
		Args: cobra.NoArgs,
		RunE: from.run(func(cmd *cobra.Command, _ []string, opened opened) error {
			l, err := opened.gather(cmd, opened.namespace)
			if err != nil {
				return err
			}
			plan := l.Plan(drop)
			for _, r := range plan {
				if apply {
					l.Apply(cmd.Context(), opened.client, r)
				}
			}
			warn(cmd.ErrOrStderr(), l.Warnings)
			err = printResult(cmd.OutOrStdout(), format, items[*owners.Repair]{Items: plan, Warnings: l.Warnings}, func(out io.Writer) { printPlan(out, plan) })
			if slices.ContainsFunc(plan, func(r *owners.Repair) bool { return r.Result == owners.Failed }) {
				return errors.New("some edits failed")
			}
			return cmp.Or(err, findingsIf(slices.ContainsFunc(plan, func(r *owners.Repair) bool { return r.Result != owners.Applied || r.Reason != "" })))
		}),
	}
	from.connection.addFlags(cmd.Flags())
	cmd.Flags().BoolVar(&apply, "apply", false, "Make the edits")
	cmd.Flags().BoolVar(&drop, "remove-unusable", false, "Also remove the references that can never work and have no correction")
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml")
	return cmd
}

func printPlan(out io.Writer, plan []*owners.Repair) {
	for _, r := range plan {
		b := block{out}
		b.title(r.Full() + ": " + string(r.Result))
		for _, edit := range r.Edits {
			if edit.To == nil {
				b.field("Remove:", ownership.Spell(edit.From))
			} else {
				b.field("Replace:", ownership.Spell(edit.From))
				b.field("With:", ownership.Spell(*edit.To))
			}
		}
		b.field("Not done:", r.Reason)
	}
	if len(plan) == 0 {
		_, _ = fmt.Fprintln(out, "No owner reference needs repair.")
	} else if slices.ContainsFunc(plan, func(r *owners.Repair) bool { return r.Result == owners.Planned }) {
		_, _ = fmt.Fprintln(out, "\nNothing was changed. Add --apply to make the planned edits.")
	}
}
