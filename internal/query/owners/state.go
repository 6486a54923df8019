package owners

import (
	"context"
	"slices"
	"strings"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
)

// maxStates bounds the requests for one tree.
const maxStates = 500

// readStates is the only reader of whole objects. It passes over the kinds that hold data and have no state.
func (g *Graph) readStates(ctx context.Context, nodes []*Node) {
	workqueue.ParallelizeUntil(ctx, concurrency, len(nodes), func(i int) {
		n, o := nodes[i], nodes[i].object
		switch {
		case o.Terminating && len(o.Finalizers) > 0:
			n.State = "Terminating, waits for " + strings.Join(o.Finalizers, ", ")
		case o.Terminating:
			n.State = "Terminating"
		case i < maxStates && !slices.Contains([]string{"Secret", "ConfigMap", "ControllerRevision"}, o.Kind.Kind):
			if s, err := owners.ReadStatus(ctx, g.Reader, o.Kind, client.ObjectKey{Namespace: o.Namespace, Name: o.Name}); err == nil {
				n.State = s.String()
			}
		}
	})
}
