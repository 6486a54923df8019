package owners

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/ownership"
)

// oldestMinor is that of the oldest Kubernetes that podsteward supports.
const oldestMinor = 30

// kindsOf returns what the cluster of a dump serves: the kinds in it, those of its CRDs, and the built-in workloads. Of
// the rest, only what Kubernetes has removed or never had in its own groups is known not to be served.
func kindsOf(saved []dump.Kind) ownership.Kinds {
	var kinds ownership.Kinds
	for _, kind := range workload.BuiltIn {
		kinds.Add(kind, true)
	}
	defined := map[schema.GroupKind]bool{}
	for _, kind := range saved {
		if kind.Saved {
			kinds.Add(kind.GroupVersionKind, kind.Namespaced).Collected = kind.Kind != "Event"
		} else if kind.Defined {
			defined[kind.GroupKind()] = true
			kinds.Add(kind.GroupVersionKind, kind.Namespaced)
		}
	}
	kinds.Known = func(kind schema.GroupVersionKind) bool {
		blank, err := clientscheme.Scheme.New(kind)
		if old, ok := blank.(interface{ APILifecycleRemoved() (major, minor int) }); ok {
			_, minor := old.APILifecycleRemoved()
			return minor <= oldestMinor
		}
		own := clientscheme.Scheme.IsGroupRegistered(kind.Group) && !strings.Contains(kind.Group, ".")
		return defined[kind.GroupKind()] || (err != nil && own && kind.Kind != strings.ToLower(kind.Kind))
	}
	return kinds
}
