package cli

import (
	"cmp"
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
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// source holds the flags of a command that reads a cluster or, with -f, a dump of one.
type source struct {
	*connection
	files []string
}

func newSource() *source { return &source{connection: newConnection()} }

func (s *source) addFlags(flags *pflag.FlagSet) {
	s.connection.addFlags(flags)
	flags.StringSliceVarP(&s.files, "filename", "f", nil, "Read saved objects from files, folders or - for standard input, instead of a cluster")
}

// takeFiles returns the arguments that are not files. A shell expands -f *.json to one flag and many arguments.
func (s *source) takeFiles(args []string) []string {
	return slices.DeleteFunc(args, func(arg string) bool {
		info, err := os.Stat(arg)
		isFile := len(s.files) > 0 && err == nil && !info.IsDir()
		if isFile {
			s.files = append(s.files, arg)
		}
		return isFile
	})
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

func (s *source) open(cmd *cobra.Command) (o opened, err error) {
	if len(s.files) == 0 {
		if o.client, o.namespace, err = s.connection.open(); err != nil {
			return o, err
		}
		clients, err := s.clientset()
		if err != nil {
			return o, err
		}
		o.Reader, o.core, o.discovery, o.kindOf = o.client, clients.CoreV1(), clients.Discovery(), s.kindOf
		return o, nil
	}
	// The heap may double between collections. Near this soft limit it does not, and past it a dump only takes longer.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(245 << 20)
	}
	saved := dump.New(nil, scheme.New())
	mistakes, err := visitFiles(cmd, s.files, saved.Add)
	if err := cmp.Or(err, mistakes); err != nil {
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
