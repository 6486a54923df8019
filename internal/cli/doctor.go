package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/doctor"
)

type doctorResult struct {
	Namespace string           `json:"namespace"`
	Items     []doctor.Finding `json:"items"`
}

func doctorCommand() *cobra.Command {
	from := newConnection()
	var format outputFormat
	cmd := &cobra.Command{
		Use:   "doctor [-o json]",
		Short: "Say whether the installation works, and how to fix what does not",
		Long: `Check the versions, the CRDs, the operator's rights, replicas and leader, the certificate, and that the API server reaches
the webhooks. It finds the operator's namespace by itself, and changes nothing.
The exit status is 0 if it works, 1 if a check has failed, and 2 if one could not be made.`,
		Example: `  podsteward doctor
  podsteward doctor -o json | jq '.items[] | select(.result != "OK")'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := from.open()
			if err != nil {
				return err
			}
			reader := doctor.Reader{Client: cluster.client, Core: cluster.core.RESTClient(), Clock: from.clock, Version: ownVersion()}
			installation, err := reader.Read(cmd.Context(), *from.config.Namespace)
			if err != nil {
				return err
			}
			result := doctorResult{Namespace: installation.Namespace, Items: installation.Examine()}
			err = cmp.Or(printResult(cmd.OutOrStdout(), format, result, result.print), findingsIf(result.has(doctor.Failed)))
			if err == nil && result.has(doctor.Unknown) {
				return errors.New("some checks could not be made")
			}
			return err
		},
	}
	from.config.AddFlags(cmd.Flags())
	cmd.Flags().Lookup("namespace").Usage = "The operator's namespace, if it is not found"
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml")
	return cmd
}

func (r doctorResult) has(result doctor.Result) bool {
	return slices.ContainsFunc(r.Items, func(f doctor.Finding) bool { return f.Result == result })
}

func (r doctorResult) print(out io.Writer) {
	verdict := "works"
	switch {
	case r.has(doctor.Failed):
		verdict = "has a fault; fix the first that has failed"
	case r.has(doctor.Unknown):
		verdict = "could not be checked in full"
	case r.has(doctor.Warning):
		verdict = "works for now, but see the warnings"
	}
	block{out}.title("podsteward in namespace " + r.Namespace + " " + verdict)
	for _, f := range r.Items {
		colour := map[doctor.Result]style{doctor.OK: faint, doctor.Warning: yellow, doctor.Unknown: yellow, doctor.Failed: red}[f.Result]
		_, _ = fmt.Fprintf(out, "%s %-12s %s\n", paint(out, colour, fmt.Sprintf("%-8s", f.Result)), f.Check+":", text.Printable(f.Message))
		if f.Fix != "" {
			_, _ = fmt.Fprintf(out, "%8s %-12s %s\n", "", "Fix:", text.Printable(f.Fix))
		}
	}
}
