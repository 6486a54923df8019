package cli

import (
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
)

// source holds the flags of a command that reads a cluster or, with -f, a dump of one.
type source struct {
	*connection
	files []string
}

func newSource() *source { return &source{connection: newConnection()} }

func (s *source) addFlags(flags *pflag.FlagSet) {
	s.connection.addFlags(flags)
	flags.StringSliceVarP(&s.files, "filename", "f", nil, "Read saved objects from files, folders, archives or - for standard input, instead of a cluster")
}

// isFile reports whether an argument belongs to -f. A shell expands -f *.json to one flag and many arguments.
func (s *source) isFile(arg string) bool {
	info, err := os.Stat(arg)
	return len(s.files) > 0 && err == nil && !info.IsDir()
}

func (s *source) withoutFiles(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), s.isFile)
}

// run returns a RunE that opens the source first. The action gets the arguments that are not files.
func (s *source) run(action func(*cobra.Command, []string, opened) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		o, err := s.open(cmd, args)
		if err != nil {
			return err
		}
		return action(cmd, s.withoutFiles(args), o)
	}
}

// opened is a cluster or a dump.
type opened struct {
	client.Reader
	// namespace is empty for all.
	namespace string
	// These are nil for a dump,
	client    client.Client
	core      corev1client.CoreV1Interface
	discovery discovery.ServerResourcesInterface
	// and this is nil for a cluster.
	saved *dump.Dump
	// kindOf knows the kinds that are not built-in workloads.
	kindOf func(resource string) (schema.GroupVersionKind, error)
}

func (s *source) open(cmd *cobra.Command, args []string) (o opened, err error) {
	if len(s.files) == 0 {
		// Most of what is read of a large cluster stays, so the default would take twice its memory.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(50)
		}
		return s.connection.open()
	}
	more := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !s.isFile(arg) })
	// The heap may double between collections. Near this soft limit it does not, and past it a dump only takes longer.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(245 << 20)
	}
	saved, err := loadDump(cmd, append(s.files, more...))
	if err != nil {
		return o, err
	}
	if len(saved.Kinds()) == 0 {
		printMessage(cmd.ErrOrStderr(), "warning", "the files hold no objects")
	}
	if !s.allNamespaces {
		o.namespace = *s.config.Namespace
	}
	o.Reader, o.saved = saved, saved
	o.kindOf = o.savedKind
	return o, nil
}
