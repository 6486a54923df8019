package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/owners"
)

func ownersTreeCommand() *cobra.Command {
	from := newSource()
	var format outputFormat
	var ifDeleted bool
	cmd := &cobra.Command{
		Use:   "tree TYPE/NAME [--if-deleted]",
		Short: "Draw an object's owners and dependents",
		Example: `  podsteward owners tree deploy/web -n shop

  # What would go with it, and what would stay?
  podsteward owners tree deploy/web -n shop --if-deleted`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(from.withoutFiles(args)) == 0 {
				return errors.New("name an object, as in deploy/web")
			}
			return nil
		},
		RunE: from.run(func(cmd *cobra.Command, args []string, opened opened) error {
			meter := newMeter(cmd.ErrOrStderr())
			tree, predict, err := opened.tree(cmd.Context(), args, meter.show)
			meter.clear()
			if err != nil {
				return err
			}
			if ifDeleted {
				tree.IfDeleted = predict()
			}
			warn(cmd.ErrOrStderr(), tree.Warnings)
			return printResult(cmd.OutOrStdout(), format, tree, func(out io.Writer) { printTree(out, tree) })
		}),
	}
	from.addFlags(cmd.Flags())
	cmd.Flags().BoolVar(&ifDeleted, "if-deleted", false, "Also say what deleting it would do, under each propagation policy")
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml")
	return cmd
}

// tree also returns what says how a deletion would go. Progress may be nil.
func (o opened) tree(ctx context.Context, args []string, progress func(string)) (owners.Tree, func() []owners.Prediction, error) {
	kind, name, err := o.anyTarget(args)
	if err != nil {
		return owners.Tree{}, nil, err
	}
	if o.client != nil {
		// What has no namespace may have dependents in all.
		if namespaced, err := apiutil.IsGVKNamespaced(kind, o.client.RESTMapper()); err == nil && !namespaced {
			o.namespace = ""
		} else if o.namespace == "" {
			return owners.Tree{}, nil, errors.New("a " + kind.Kind + " has a namespace, so name one")
		}
	}
	graph, err := owners.Gather(ctx, o.ownersSource(o.namespace, progress))
	if err != nil {
		return owners.Tree{}, nil, err
	}
	subject, err := graph.Find(kind, o.namespace, name)
	if err != nil {
		return owners.Tree{}, nil, err
	}
	return graph.Tree(ctx, subject), func() []owners.Prediction { return graph.Predict(subject) }, nil
}

func printTree(out io.Writer, tree owners.Tree) {
	line := func(prefix string, n *owners.Node) {
		name := n.String()
		if n == tree.Node || n.Namespace != tree.Namespace {
			name = n.Full()
		}
		words := []string{prefix + text.Printable(name)}
		if n.Repeated {
			words = append(words, paint(out, faint, "(shown elsewhere)"))
		} else if n.State != "" {
			words = append(words, paint(out, faint, n.State))
		}
		if n.Problem != "" {
			words = append(words, paint(out, red, "! "+n.Problem))
		}
		_, _ = fmt.Fprintln(out, strings.Join(words, "  "))
	}
	var branch func(indent string, nodes []*owners.Node)
	branch = func(indent string, nodes []*owners.Node) {
		for i, n := range nodes {
			twig, trunk := "├── ", "│   "
			if i == len(nodes)-1 {
				twig, trunk = "└── ", "    "
			}
			line(indent+twig, n)
			branch(indent+trunk, append(n.Owners, n.Dependents...))
		}
	}
	if len(tree.Owners) > 0 {
		block{out}.title("Owners, nearest first")
		branch("", tree.Owners)
		_, _ = fmt.Fprintln(out)
	}
	line("", tree.Node)
	branch("", tree.Dependents)

	for _, p := range tree.IfDeleted {
		b := block{out}
		_, _ = fmt.Fprintln(out)
		b.title("With --cascade=" + strings.ToLower(string(p.Policy)))
		b.field("Deleted:", byKind(p.Deleted)...)
		b.field("Waits:", p.Finalizers...)
		b.field("Stuck:", byKind(p.Blocked)...)
		var survivors []string
		for _, s := range p.Survivors {
			survivors = append(survivors, s.String()+": "+s.Why)
		}
		b.field("Survives:", survivors...)
	}
}

func byKind(names []owners.Name) (lines []string) {
	var kinds []string
	named := map[string][]string{}
	for _, n := range names {
		named[n.Kind] = append(named[n.Kind], n.Name)
		if len(named[n.Kind]) == 1 {
			kinds = append(kinds, n.Kind)
		}
	}
	for _, kind := range kinds {
		lines = append(lines, kind+"/"+text.Some(named[kind], 30))
	}
	return lines
}
