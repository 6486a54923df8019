// Package kinds finds out which kinds a cluster serves.
package kinds

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/podsteward/podsteward/internal/ownership"
)

// Discover asks a cluster what it serves. The group versions that do not answer are unknown, and are returned too.
func Discover(from discovery.ServerResourcesInterface) (kinds ownership.Kinds, silent []schema.GroupVersion, err error) {
	groups, lists, err := from.ServerGroupsAndResources()
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return kinds, nil, err
	}
	for version := range failed {
		silent = append(silent, version)
	}
	kinds.Known = func(kind schema.GroupVersionKind) bool { return !slices.Contains(silent, kind.GroupVersion()) }
	preferred := map[string]string{}
	for _, group := range groups {
		preferred[group.Name] = group.PreferredVersion.Version
	}
	for _, list := range lists {
		for _, r := range list.APIResources {
			if kind := schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind); !strings.Contains(r.Name, "/") {
				k := kinds.Add(kind, r.Namespaced)
				k.Collected = r.Kind != "Event" && slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch") && slices.Contains(r.Verbs, "delete")
				if kind.Version == preferred[kind.Group] {
					k.Version = kind.Version
				}
			}
		}
	}
	return kinds, silent, nil
}
