package cli

import (
	"cmp"
	"errors"
	"io"
	"path"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/inject"
)

func injectCommand() *cobra.Command {
	var files []string
	var diff bool
	var options inject.Options
	cmd := &cobra.Command{
		Use:   "inject -f FILE... [--diff]",
		Short: "Show what presets do to pods and workloads, without a cluster",
		Long: `Read presets, pods and workloads from files, and print the pods and workloads as the webhook would
leave them. A workload's template shows what its pods would get. Other objects are not printed.

The exit status is 1 if a pod would be refused, and 2 if the command failed.`,
		Example: `  # What changes?
  podsteward inject -f presets/ -f deployment.yaml --diff

  # A chart's workloads under the presets of a cluster
  kubectl get podpresets -n shop -o yaml > presets.yaml
  helm template ./chart | podsteward inject -n shop -f presets.yaml -f -`,
		RunE: func(cmd *cobra.Command, more []string) error {
			if len(files) == 0 {
				return errors.New("name the files with -f, or use -f - for standard input")
			}
			// A shell expands -f *.yaml to one flag and many arguments.
			objects, mistakes, err := readFiles(cmd, append(files, more...))
			if err != nil {
				return err
			}
			options.Exempt = append(options.Exempt, metav1.NamespaceSystem)
			result, err := inject.Run(objects, options)
			// The preview has more to say of a preset.
			if err := cmp.Or(err, mistakes); err != nil {
				return err
			}
			return printPreview(cmd.OutOrStdout(), cmd.ErrOrStderr(), result, diff)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&files, "filename", "f", nil, "Files or folders of YAML or JSON, or - for standard input")
	flags.BoolVar(&diff, "diff", false, "Print only what changes, as a unified diff")
	flags.StringVarP(&options.Namespace, "namespace", "n", metav1.NamespaceDefault, "The namespace of objects that name none")
	flags.StringSliceVar(&options.Exempt, "exempt-namespaces", []string{"podsteward"}, "Namespaces that presets stay out of, besides kube-system")
	return cmd
}

func printPreview(stdout, stderr io.Writer, result inject.Preview, diff bool) error {
	warn(stderr, result.Warnings)
	var outcome error
	var printer printers.YAMLPrinter
	for _, item := range result.Items {
		about := func(message string) string { return item.Object.Errorf("%s", message).Error() }
		if refusal := item.Refusal(); refusal != "" {
			printMessage(stderr, "refused", about(refusal))
			outcome = errFindings
			continue
		}
		for _, warning := range item.Messages() {
			printMessage(stderr, "warning", about(warning))
		}
		var err error
		if diff {
			err = printDiff(stdout, item)
		} else {
			err = printer.PrintObj(&runtime.Unknown{Raw: escapeJSON(item.After)}, stdout)
		}
		if err != nil {
			return err
		}
	}
	return outcome
}

func printDiff(out io.Writer, item inject.Item) error {
	before, beforeErr := yaml.JSONToYAML(escapeJSON(item.Before))
	after, err := yaml.JSONToYAML(escapeJSON(item.After))
	if err := cmp.Or(beforeErr, err); err != nil {
		return err
	}
	name := text.Printable(path.Join(item.Namespace, item.Object.Describe()))
	_, err = io.WriteString(out, udiff.Unified(name, name+" (injected)", string(before), string(after)))
	return err
}
