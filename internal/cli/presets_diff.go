package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/presetdiff"
)

func presetsDiffCommand() *cobra.Command {
	from := newConnection()
	var files []string
	var format outputFormat
	var dryRuns int
	var all, failOnRefusal bool
	cmd := &cobra.Command{
		Use:   "diff -f FILE... [-o json]",
		Short: "Say what applying presets would do to the cluster's workloads",
		Long: `Compare the presets in files with those of the cluster. Show which workloads' new pods would change and how, which
would conflict or be refused, and which would restart. It uses your own credentials, and sends only dry runs.

A ClusterPodPreset is followed into every namespace that it covers. --namespace is for the PodPresets that name none.

The exit status is 0 if no preset would change, 1 if one would, and 2 if the command failed.`,
		Example: `  podsteward presets diff -f presets/

  # In CI: pass if the change is safe to apply
  podsteward presets diff -f presets/ --fail-on-refusal || [ $? = 1 ]`,
		RunE: func(cmd *cobra.Command, more []string) error {
			if len(files) == 0 {
				return errors.New("name the files with -f, or use -f - for standard input")
			}
			if dryRuns < 0 {
				return errors.New("--dry-runs must not be negative")
			}
			objects, mistakes, err := readFiles(cmd, append(files, more...))
			if err != nil {
				return err
			}
			cluster, err := from.open()
			if err != nil {
				return cmp.Or(mistakes, err)
			}
			// These have more to say of a preset than the mistakes do.
			proposed, err := presetdiff.ReadFiles(objects, cluster.namespace)
			if mistakes != nil && errors.Is(err, presetdiff.ErrNoPresets) {
				return mistakes
			}
			if err := cmp.Or(err, mistakes); err != nil {
				return err
			}
			meter := newMeter(cmd.ErrOrStderr())
			report, err := presetdiff.Ask(cmd.Context(), presetdiff.Question{
				Client: cluster.client, Files: proposed, DryRuns: dryRuns, Now: from.clock.Now(), Progress: meter.show,
			})
			meter.clear()
			if err != nil {
				return err
			}
			warn(cmd.ErrOrStderr(), report.Warnings)
			err = printResult(cmd.OutOrStdout(), format, report, func(out io.Writer) { diffPrinter{out, all}.print(report) })
			if refused := report.Summary.Refused; err == nil && failOnRefusal && refused > 0 {
				return fmt.Errorf("the pods of %s would be refused", text.Count(refused, "workload"))
			}
			return cmp.Or(err, findingsIf(report.Differs()))
		},
	}
	flags := cmd.Flags()
	from.config.AddFlags(flags)
	flags.StringSliceVarP(&files, "filename", "f", nil, "Files or folders of YAML or JSON, or - for standard input")
	flags.VarP(&format, "output", "o", "Print json or yaml, with every workload")
	flags.BoolVar(&all, "all", false, "Show every group and workload, and whole values")
	flags.IntVar(&dryRuns, "dry-runs", 200, "The most workloads whose new pods are tried against the cluster's admission")
	flags.BoolVar(&failOnRefusal, "fail-on-refusal", false, "Exit with 2 if the pods of any workload would be refused")
	return cmd
}
