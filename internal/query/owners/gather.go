// Package owners answers podsteward owners. It gathers the owner graph of a cluster or a dump, with a user's own
// credentials and from metadata alone, and audits, draws and repairs it. The judgements are package ownership's.
package owners

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	served "github.com/podsteward/podsteward/internal/cluster/kinds"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Source is what to gather from.
type Source struct {
	Reader client.Reader
	// Discovery is nil for a dump, which has Saved instead.
	Discovery discovery.ServerResourcesInterface
	Saved     *dump.Dump
	// Namespace is empty for the whole cluster.
	Namespace string
	// Progress may be nil.
	Progress func(state string)
}

// Graph is a graph, and what is missing from it.
type Graph struct {
	*ownership.Graph
	Source
	Warnings []string
}

const concurrency = 8

// Gather reads every kind that the garbage collector follows.
func Gather(ctx context.Context, from Source) (*Graph, error) {
	g := &Graph{Source: from}
	kinds, err := g.kinds(ctx)
	if err != nil {
		return nil, err
	}
	// A dump is cheap to read whole, and may show where an owner has gone astray.
	namespace := from.Namespace
	if from.Discovery == nil {
		namespace = ""
	}
	wanted := slices.DeleteFunc(slices.Clone(kinds.All), func(k ownership.Kind) bool { return !k.Collected || (namespace != "" && !k.Namespaced) })

	var mu sync.Mutex
	var objects []*ownership.Object
	errs := make([]error, len(wanted))
	workqueue.ParallelizeUntil(ctx, concurrency, len(wanted), func(i int) {
		kind, items := wanted[i].GroupVersionKind, &metav1.PartialObjectMetadataList{}
		items.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		errs[i] = list.Each(ctx, from.Reader, items, func(o *metav1.PartialObjectMetadata) error {
			mu.Lock()
			defer mu.Unlock()
			objects = append(objects, ownership.ObjectOf(kind, o))
			if from.Progress != nil && len(objects)%500 == 0 {
				from.Progress("Read " + text.Count(len(objects), "object"))
			}
			return nil
		}, client.InNamespace(namespace))
	})
	if err := g.note(wanted, errs); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	slices.SortFunc(objects, func(a, b *ownership.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind.Kind, b.Kind.Kind), cmp.Compare(a.Name, b.Name))
	})
	// The lists are from different moments, so an owner that they lack is asked for by name.
	g.Graph = ownership.NewGraph(kinds, objects, owners.Getter(ctx, owners.NewMemo(from.Reader)))
	return g, nil
}

// kinds returns what is served. A cluster must also have the namespace.
func (g *Graph) kinds(ctx context.Context) (ownership.Kinds, error) {
	if g.Discovery == nil {
		return kindsOf(g.Saved.Kinds()), nil
	}
	kinds, silent, err := served.Discover(g.Discovery)
	if err != nil {
		return kinds, err
	}
	for _, version := range silent {
		g.Warnings = append(g.Warnings, version.String()+" does not answer, so its objects are left out and references to them are unknown")
	}
	if g.Namespace != "" {
		if err := g.Reader.Get(ctx, client.ObjectKey{Name: g.Namespace}, namespaces.Metadata()); apierrors.IsNotFound(err) {
			return kinds, err
		}
	}
	return kinds, nil
}

// note goes on without the kinds that could not be listed, unless that is all of them.
func (g *Graph) note(kinds []ownership.Kind, errs []error) error {
	var forbidden []string
	for i, err := range errs {
		if apierrors.IsForbidden(err) {
			forbidden = append(forbidden, kinds[i].Kind)
		} else if err != nil {
			g.Warnings = append(g.Warnings, fmt.Sprintf("%s is left out: %v", kinds[i].Kind, err))
		}
	}
	slices.Sort(forbidden)
	if len(forbidden) > 0 {
		g.Warnings = append(g.Warnings, "you may not list "+text.Some(forbidden, 8)+", so those are left out")
	}
	if len(errs) > 0 && !slices.Contains(errs, nil) {
		return fmt.Errorf("no kind could be listed; for one: %w", errs[0])
	}
	return nil
}

// dependents returns the objects that were asked about, and that are not on their way out.
func (g *Graph) dependents() []*ownership.Object {
	return slices.DeleteFunc(slices.Clone(g.Objects), func(o *ownership.Object) bool {
		return len(o.Owners) == 0 || o.Terminating || (g.Namespace != "" && o.Namespace != g.Namespace)
	})
}
