package owners

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// maxStates bounds the requests for one tree.
const maxStates = 500

// readStates is the only reader of whole objects. It passes over the kinds that hold data and have no state.
func (g *Graph) readStates(ctx context.Context, nodes []*Node) {
	listed := g.listPods(ctx, nodes)
	// The pods that were listed take no request, and so leave the others their share.
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return listed[n.object.UID] && !n.object.Terminating })
	workqueue.ParallelizeUntil(ctx, concurrency, len(nodes), func(i int) {
		n, o := nodes[i], nodes[i].object
		switch {
		case o.Terminating && len(o.Finalizers) > 0:
			n.State, n.Unwell = "Terminating, waits for "+strings.Join(o.Finalizers, ", "), true
		case o.Terminating:
			n.State = "Terminating"
		case i < maxStates && !slices.Contains([]string{"Secret", "ConfigMap", "ControllerRevision"}, o.Kind.Kind):
			if s, err := owners.ReadStatus(ctx, g.Reader, o.Kind, client.ObjectKey{Namespace: o.Namespace, Name: o.Name}); err == nil {
				n.State, n.Unwell = s.String(), s.Unwell()
			}
		}
	})
}

// listPods gives the pods of a tree their states, if there are too many to ask for each. It returns those that it has found.
func (g *Graph) listPods(ctx context.Context, nodes []*Node) map[types.UID]bool {
	if len(nodes) <= maxStates {
		return nil
	}
	byUID, listed := map[types.UID][]*Node{}, map[types.UID]bool{}
	for _, n := range nodes {
		byUID[n.object.UID] = append(byUID[n.object.UID], n)
	}
	pods := &unstructured.UnstructuredList{}
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	// What is not listed is asked for.
	_ = list.Each(ctx, g.Reader, pods, func(pod *unstructured.Unstructured) error {
		for _, n := range byUID[pod.GetUID()] {
			s := workload.StatusOf(pod)
			n.State, n.Unwell, listed[pod.GetUID()] = s.String(), s.Unwell(), true
		}
		return nil
	}, client.InNamespace(cmp.Or(nodes[0].Namespace, g.Namespace)))
	return listed
}
