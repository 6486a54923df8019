package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/query/presets"
)

func presetsCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	cmd := &cobra.Command{
		Use:   "presets [-A] [-o json]",
		Short: "List the presets, and the pods that are not current",
		Long: `List the presets that cover a namespace, and the running pods that missed one, have an earlier version of it,
or conflict with it. Pods that still have what a deleted preset injected are listed too, and of the ClusterPodPresets that
you may not read, the names. It reads the cluster with your own credentials, and works while the operator is down.`,
		Example: `  podsteward presets -n shop

  # The names of all pods that are not current
  podsteward presets -A -o json | jq -r '.items[].behind[] | .namespace + "/" + .name'`,
		Args: cobra.NoArgs,
		RunE: from.run(func(cmd *cobra.Command, _ []string, cluster opened) error {
			result, err := presets.Survey(cmd.Context(), cluster.Reader, cluster.namespace, func(ctx context.Context, namespace string) admission.Covering {
				return dryrun.Covering(ctx, cluster.core.RESTClient(), namespace)
			})
			if err != nil {
				return err
			}
			warn(cmd.ErrOrStderr(), result.Warnings)
			if format != "" {
				return printAs(cmd.OutOrStdout(), format, result)
			}
			if len(result.Items)+len(result.Hidden) == 0 {
				_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "No presets found in %s.\n", cmp.Or(cluster.namespace, "any namespace"))
			}
			_, err = cmd.OutOrStdout().Write(presetTables(result))
			return err
		}),
	}
	from.connection.addFlags(cmd.Flags())
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml instead of tables")
	cmd.AddCommand(presetsDiffCommand())
	cmd.AddCommand(presetsSteerCommands()...)
	return cmd
}
