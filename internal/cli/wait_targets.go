package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/wait"
)

// waitFlags are the ways to choose workloads, besides their names.
type waitFlags struct {
	selector, release string
	files             []string
}

// positions says where in the files each workload is declared.
type positions map[wait.Target]manifest.Position

// choose needs no cluster, so a target that names no namespace has none yet.
func (f waitFlags) choose(cmd *cobra.Command, args []string, everywhere bool) (choice wait.Choice, declared positions, err error) {
	from := source{files: f.files}
	names := from.withoutFiles(args)
	ways := slices.DeleteFunc([]bool{len(names) > 0, f.selector != "", len(f.files) > 0, f.release != ""}, func(given bool) bool { return !given })
	switch {
	case len(ways) != 1:
		err = fmt.Errorf("give one of TYPE/NAME, -l, -f and --release; see %s --help", cmd.CommandPath())
	case f.release != "":
		choice.Release = f.release
	case f.selector != "":
		if choice.Selector, err = labels.Parse(f.selector); err != nil {
			err = fmt.Errorf("--selector: %w", err)
		} else if choice.Selector.Empty() {
			err = errors.New("--selector names no label")
		}
	case everywhere:
		err = errors.New("-A goes with -l or --release; a name or a file needs its namespace, so use -n")
	case len(names) > 0:
		choice.Targets, err = namedTargets(names)
	default:
		choice.Targets, declared, err = declaredTargets(cmd, append(f.files, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !from.isFile(arg) })...))
	}
	return choice, declared, err
}

// namedTargets reads TYPE/NAME... or TYPE NAME...
func namedTargets(args []string) (targets []wait.Target, err error) {
	prefix := ""
	if len(args) > 1 && !strings.Contains(strings.Join(args, ""), "/") {
		prefix, args = args[0]+"/", args[1:]
	}
	builtIn := opened{kindOf: func(string) (schema.GroupVersionKind, error) { return schema.GroupVersionKind{}, nil }}
	for _, arg := range args {
		resource, name, _ := strings.Cut(prefix+arg, "/")
		if name == "" || strings.Contains(name, "/") {
			return nil, fmt.Errorf("expected TYPE/NAME, as in deploy/web, not %q", arg)
		}
		kind, _ := builtIn.anyKind(resource)
		if !slices.Contains(wait.Kinds, kind) {
			return nil, fmt.Errorf("cannot wait for %q: name a Deployment, StatefulSet, DaemonSet or Job", prefix+arg)
		}
		targets = append(targets, wait.Target{Kind: kind, Name: name})
	}
	return targets, nil
}

// declaredTargets passes over other kinds, and their mistakes too: the files have been applied already.
func declaredTargets(cmd *cobra.Command, paths []string) (targets []wait.Target, declared positions, err error) {
	objects, _, err := readFiles(cmd, paths)
	if err != nil {
		return nil, nil, err
	}
	declared = positions{}
	for _, object := range objects {
		at := slices.IndexFunc(wait.Kinds, func(kind schema.GroupVersionKind) bool { return kind.Kind == object.Kind })
		// Other projects have a Job too, and their groups have a dot.
		switch group := object.GroupVersionKind().Group; {
		case at < 0, strings.Contains(group, "."):
		case group != wait.Kinds[at].Group:
			return nil, nil, object.Errorf("its apiVersion must be %s", wait.Kinds[at].GroupVersion())
		case object.Name == "":
			return nil, nil, object.Errorf("it has no name; wait for what was created, as in kubectl create -f FILE -o json | podsteward wait -f -")
		default:
			target := wait.Target{Kind: wait.Kinds[at], Namespace: object.Namespace, Name: object.Name}
			targets, declared[target] = append(targets, target), object.Position
		}
	}
	if len(targets) == 0 {
		return nil, nil, fmt.Errorf("there is no Deployment, StatefulSet, DaemonSet or Job in %s", text.Some(paths, 3))
	}
	return targets, declared, nil
}

// settle gives the namespace of the command to all that have none.
func settle(choice *wait.Choice, declared positions, namespace string) positions {
	settled := positions{}
	choice.Namespace = namespace
	for i, target := range choice.Targets {
		choice.Targets[i].Namespace = cmp.Or(target.Namespace, namespace)
		settled[choice.Targets[i]] = declared[target]
	}
	return settled
}
