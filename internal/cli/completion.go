package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// completed has the kind of a command's argument, and how its names are written.
var completed = map[string]struct {
	kind   schema.GroupVersionKind
	prefix string
}{
	"why": {podKind, ""}, "wait": {workload.Deployment, "deploy/"}, "owners tree": {workload.Deployment, "deploy/"},
	"checks": {check.Kind, ""}, "checks run": {check.Kind, ""}, "checks silence": {check.Kind, ""},
	"hooks status": {workload.Deployment, "deploy/"}, "hooks approve": {workload.Deployment, "deploy/"}, "hooks logs": {workload.Deployment, "deploy/"},
	"hooks retry": {workload.Deployment, "deploy/"}, "hooks skip": {workload.Deployment, "deploy/"}, "hooks abort": {workload.Deployment, "deploy/"},
}

// addCompletions gives a command and all below it the completions of their flags and arguments.
func addCompletions(cmd *cobra.Command, path string) {
	for _, sub := range cmd.Commands() {
		addCompletions(sub, strings.TrimSpace(path+" "+sub.Name()))
	}
	if argument, has := completed[path]; has {
		cmd.ValidArgsFunction = names(argument.kind, argument.prefix)
	} else if cmd.Flags().Lookup("filename") == nil && !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	formats := []string{"json", "yaml"}
	if path == "why" {
		formats = append(formats, htmlFormat)
	}
	// The only error is for a flag that the command does not have.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("namespace", names(corev1.SchemeGroupVersion.WithKind("Namespace"), ""))
	_ = cmd.RegisterFlagCompletionFunc("context", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		config, _ := connectionOf(cmd).config.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
}

// connectionOf has the flags that have been typed so far.
func connectionOf(cmd *cobra.Command) *connection {
	c := newConnection()
	for name, value := range map[string]*string{"kubeconfig": c.config.KubeConfig, "context": c.config.Context, "namespace": c.config.Namespace} {
		*value, _ = cmd.Flags().GetString(name)
	}
	*c.config.Timeout = completionTimeout.String()
	return c
}

const completionTimeout = 3 * time.Second

func names(kind schema.GroupVersionKind, prefix string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		kind, prefix := kind, prefix
		if resource, _, has := strings.Cut(typed, "/"); has {
			if named, err := (opened{kindOf: connectionOf(cmd).kindOf}).anyKind(resource); err == nil {
				kind, prefix = named, resource+"/"
			}
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		// Without a cluster there is nothing to offer.
		if cluster, err := connectionOf(cmd).open(); err == nil {
			_ = cluster.List(ctx, list, client.InNamespace(cluster.namespace), client.Limit(500))
		}
		for i := range list.Items {
			names = append(names, prefix+list.Items[i].Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
