package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/query/presets"
)

func presetsCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	cmd := &cobra.Command{
		Use:   "presets [-A] [-o json]",
		Short: "List the presets, and the pods that are not current",
		Long: `List the presets that cover a namespace, and the running pods that missed one, have an earlier version of it,
or conflict with it. It reads the cluster with your own credentials, and works while the operator is down.`,
		Example: `  podsteward presets -n shop

  # The names of all pods that are not current
  podsteward presets -A -o json | jq -r '.items[].behind[] | .namespace + "/" + .name'`,
		Args: cobra.NoArgs,
		RunE: from.run(func(cmd *cobra.Command, _ []string, cluster opened) error {
			result, err := presets.List(cmd.Context(), cluster.Reader, cluster.namespace)
			if err != nil {
				return err
			}
			warn(cmd.ErrOrStderr(), result.Warnings)
			if format != "" {
				return printAs(cmd.OutOrStdout(), format, result)
			}
			if len(result.Items) == 0 {
				_, err := fmt.Fprintf(cmd.ErrOrStderr(), "No presets found in %s.\n", cmp.Or(cluster.namespace, "any namespace"))
				return err
			}
			_, err = cmd.OutOrStdout().Write(presetTables(result))
			return err
		}),
	}
	from.connection.addFlags(cmd.Flags())
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml instead of tables")
	return cmd
}

func presetTables(result presets.Report) []byte {
	presets := [][]string{{"NAMESPACE", "PRESET", "STATE", "REQUIRED", "CURRENT", "MISSED", "OUTDATED", "CONFLICTING", "REPAIR (MISSED/OUTDATED)"}}
	pods := [][]string{{"NAMESPACE", "POD", "WORKLOAD", "READY", "PRESET", "STATE", "CONFLICT"}}
	var halts [][]string
	for _, p := range result.Items {
		name := p.Name
		if p.Kind == v1.ClusterPodPresetKind {
			name = "cluster/" + name
		}
		repair := fmt.Sprintf("%s/%s", p.Repair.Missed, p.Repair.Outdated)
		if p.RepairHalted != "" {
			repair += " (halted)"
			halts = append(halts, []string{"Repair has halted for " + name + ": " + p.RepairHalted})
		}
		presets = append(presets, []string{
			cmp.Or(p.Namespace, "-"), name, p.State, fmt.Sprint(p.Required),
			fmt.Sprint(p.Pods.Current), fmt.Sprint(p.Pods.Missed), fmt.Sprint(p.Pods.Outdated), fmt.Sprint(p.Pods.Conflicting), repair,
		})
		for _, pod := range p.NotCurrent {
			pods = append(pods, []string{
				pod.Namespace, pod.Name, pod.Workload, fmt.Sprint(pod.Ready), name, string(pod.State), cmp.Or(strings.Join(pod.Conflicts, "; "), "-"),
			})
		}
	}
	if len(pods) == 1 {
		pods = [][]string{{"No pod is out of date."}}
	}
	tables := [][]byte{table(presets), table(pods)}
	if len(halts) > 0 {
		tables = append(tables, table(halts))
	}
	return bytes.Join(tables, []byte("\n"))
}
