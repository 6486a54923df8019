package owners

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/ownership"
)

// oldestMinor is that of the oldest Kubernetes that podsteward supports.
const oldestMinor = 30

// kindsOf tells what the cluster of a dump serves: the kinds in it, those of its CRDs, and the built-in workloads. Of
// the rest, only what Kubernetes has removed or never had in its own groups is known not to be served.
func kindsOf(objects []manifest.Object) ownership.Kinds {
	var kinds ownership.Kinds
	for _, kind := range workload.BuiltIn {
		kinds.Add(kind, true)
	}
	defined := map[schema.GroupKind]bool{}
	for i := range objects {
		object := &objects[i]
		kinds.Add(object.GroupVersionKind(), object.Namespace != "").Collected = object.Kind != "Event"
		var crd struct {
			Spec struct {
				Group, Scope string
				Names        struct{ Kind string }
				Versions     []struct {
					Name   string
					Served bool
				}
			}
		}
		if object.Kind != "CustomResourceDefinition" || json.Unmarshal(object.JSON, &crd) != nil {
			continue
		}
		for _, version := range crd.Spec.Versions {
			if kind := (schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}); version.Served {
				defined[kind] = true
				kinds.Add(kind.WithVersion(version.Name), crd.Spec.Scope == "Namespaced")
			}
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
