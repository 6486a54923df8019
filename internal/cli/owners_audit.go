package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/owners"
)

func ownersAuditCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	cmd := &cobra.Command{
		Use:   "audit [-A] [-f FILE] [-o json]",
		Short: "Find faulty owner references, and finished pods without an owner",
		Long: `Look at the owner references of every kind that you may list, and say what the garbage collector will do about
each faulty one. Objects without a namespace are looked at with -A.

The exit status is 0 if nothing was found, 1 if something was, and 2 if the command failed.`,
		Example: `  podsteward owners audit -A
  kubectl get all,events -A -o json | podsteward owners audit -f -`,
		Args: func(cmd *cobra.Command, args []string) error { return cobra.NoArgs(cmd, from.withoutFiles(args)) },
		RunE: from.run(func(cmd *cobra.Command, _ []string, opened opened) error {
			l, err := opened.gather(cmd, opened.namespace)
			if err != nil {
				return err
			}
			audit, err := l.Audit(cmd.Context())
			if err != nil {
				return err
			}
			warn(cmd.ErrOrStderr(), audit.Warnings)
			switch out := cmd.OutOrStdout(); {
			case format != "":
				err = printAs(out, format, audit)
			case len(audit.Items) == 0:
				_, err = fmt.Fprintf(out, "No faults in %s.\n", cmp.Or(opened.namespace, "any namespace"))
			default:
				printAudit(out, audit.Items)
			}
			return cmp.Or(err, findingsIf(len(audit.Items) > 0))
		}),
	}
	from.addFlags(cmd.Flags())
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml, with one item for each fault")
	return cmd
}

// printAudit makes one entry of the neighbours that have the same fault.
func printAudit(out io.Writer, findings []owners.Finding) {
	for i := 0; i < len(findings); {
		f := findings[i]
		var names []string
		for ; i < len(findings) && findings[i].Namespace == f.Namespace && findings[i].Kind == f.Kind && findings[i].Message == f.Message; i++ {
			names = append(names, findings[i].Name.Name)
		}
		f.Name.Name = text.Some(names, 3)
		b := block{out}
		b.title(f.Full() + ": " + string(f.Fault))
		b.field("Message:", f.Message)
		b.field("Next:", f.Advice)
		if f.Fix != nil {
			b.field("", "podsteward owners repair can put that in")
		}
		if i < len(findings) {
			_, _ = fmt.Fprintln(out)
		}
	}
}
