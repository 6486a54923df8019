package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/convert"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func convertCommand() *cobra.Command {
	from := newSource()
	format := outputFormat("yaml")
	var fromCluster, strict, openShift bool
	var parameters []string
	var blackbox string
	cmd := &cobra.Command{
		Use:   "convert (-f FILE... | --from-cluster) [--strict]",
		Short: "Convert the manifests of the tools that podsteward replaces",
		Long: `Print podsteward's equivalents of PodPresets, PodDefaults, AuthProxyWorkloads, ServiceBindings, Kuberhealthy's checks,
Prometheus Operator's Probes and DeploymentConfigs, also those in Templates. Other objects in files pass through. Each
field with no equivalent is a warning on standard error. It changes nothing in a cluster.`,
		Example: `  podsteward convert -f manifests/ > converted.yaml
  podsteward convert -f template.json -p NAME=shop --strict
  podsteward convert --from-cluster -n shop | kubectl apply --dry-run=server -f -`,
		RunE: func(cmd *cobra.Command, more []string) error {
			if fromCluster == (len(from.files) > 0) || (fromCluster && len(more) > 0) {
				return errors.New("name the files with -f, or use --from-cluster")
			}
			if !fromCluster && *from.config.Namespace != "" {
				printMessage(cmd.ErrOrStderr(), "note", "objects from files keep their own namespaces; give -n to kubectl apply")
			}
			options := convert.Options{Parameters: map[string]string{}, OnlyConverted: fromCluster, OnOpenShift: openShift}
			for _, parameter := range parameters {
				name, value, ok := strings.Cut(parameter, "=")
				if !ok {
					return fmt.Errorf("--param takes NAME=VALUE, not %q", parameter)
				}
				options.Parameters[name] = value
			}
			if blackbox != "" {
				config, err := readBlackboxConfig(blackbox, cmd.InOrStdin())
				if err != nil {
					return err
				}
				options.Blackbox = append(options.Blackbox, config)
			}
			var objects []manifest.Object
			var mistakes, err error
			if fromCluster {
				objects, err = readForeign(cmd, from.connection)
			} else {
				objects, mistakes, err = readFiles(cmd, append(from.files, more...))
			}
			if err := cmp.Or(err, mistakes); err != nil {
				return err
			}
			result, err := convert.Convert(objects, options)
			if err != nil {
				return err
			}
			losses := 0
			for _, note := range result.Notes {
				level := "note"
				if note.Loss {
					level, losses = "warning", losses+1
				}
				printMessage(cmd.ErrOrStderr(), level, note.Text)
			}
			if strict && losses > 0 {
				return fmt.Errorf("with --strict, nothing is printed after %s", text.Count(losses, "warning"))
			}
			if result.Converted == 0 {
				printMessage(cmd.ErrOrStderr(), "note", "there was nothing to convert")
			}
			return printObjects(cmd.OutOrStdout(), format, result.Objects)
		},
	}
	flags := cmd.Flags()
	from.addFlags(flags)
	flags.BoolVar(&fromCluster, "from-cluster", false, "Convert what the cluster has, in one namespace or with -A in all")
	flags.BoolVar(&strict, "strict", false, "Fail if there is a warning")
	flags.BoolVar(&openShift, "openshift", false, "The result is for OpenShift, where image triggers go on working")
	flags.StringArrayVarP(&parameters, "param", "p", nil, "The value of a Template's parameter, as NAME=VALUE")
	flags.StringVar(&blackbox, "blackbox-config", "", "The configuration file of blackbox_exporter, or - for standard input, with the modules of Probes")
	flags.VarP(&format, "output", "o", "Print yaml documents, or a json List")
	return cmd
}

func readBlackboxConfig(path string, stdin io.Reader) (config convert.BlackboxConfig, err error) {
	// It has to fit in a ConfigMap.
	const largest = 1 << 20
	err = manifest.Open(path, stdin, func(name string, file io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(file, largest+1))
		if len(content) > largest {
			return fmt.Errorf("%s is larger than 1 MiB", name)
		} else if err == nil {
			config, err = convert.ParseBlackboxConfig(name, content)
		}
		return err
	})
	return config, err
}

func printObjects(out io.Writer, format outputFormat, objects []*unstructured.Unstructured) error {
	if format == "json" {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}}
		for _, object := range objects {
			list.Items = append(list.Items, *object)
		}
		return printAs(out, format, list)
	}
	var printer printers.YAMLPrinter
	for _, object := range objects {
		encoded, err := object.MarshalJSON()
		if err == nil {
			err = printer.PrintObj(&runtime.Unknown{Raw: escapeJSON(encoded)}, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readForeign lists the kinds that are converted and, if there are DeploymentConfigs, those that may count on them.
func readForeign(cmd *cobra.Command, from *connection) (objects []manifest.Object, err error) {
	cluster, err := from.open()
	if err != nil {
		return nil, err
	}
	read := func(ctx context.Context, kinds []schema.GroupKind) error {
		for _, kind := range kinds {
			mapping, err := cluster.client.RESTMapper().RESTMapping(kind)
			if err == nil {
				items := &unstructured.UnstructuredList{}
				items.SetGroupVersionKind(mapping.GroupVersionKind.GroupVersion().WithKind(kind.Kind + "List"))
				err = list.Each(ctx, cluster.Reader, items, func(object *unstructured.Unstructured) error {
					encoded, err := object.MarshalJSON()
					if err == nil {
						objects, err = manifest.Append(objects, manifest.Position{File: "namespace " + object.GetNamespace()}, encoded)
					}
					return err
				}, client.InNamespace(cluster.namespace))
			}
			if apierrors.IsForbidden(err) {
				printMessage(cmd.ErrOrStderr(), "warning", "you may not list "+kind.String()+", so those are left out")
			} else if err != nil && !meta.IsNoMatchError(err) {
				return err
			}
		}
		return nil
	}
	err = read(cmd.Context(), convert.Kinds())
	if err == nil && slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.Kind == "DeploymentConfig" }) {
		err = read(cmd.Context(), convert.Dependents)
	}
	return objects, err
}
