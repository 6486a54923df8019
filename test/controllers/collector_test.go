package controllers

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/ownership"
	"github.com/podsteward/podsteward/internal/query/owners"
	"github.com/podsteward/podsteward/test/kube"
)

var (
	graphSeed = flag.Uint64("graph-seed", 1, "the seed of the random owner graphs")
	graphs    = flag.Int("graphs", 12, "how many random owner graphs to build")
)

func gather(t *testing.T, namespace string) *owners.Graph {
	t.Helper()
	l, err := owners.Gather(t.Context(), owners.Source{Reader: cluster, Discovery: discovery.NewDiscoveryClientForConfigOrDie(cluster.Config), Namespace: namespace})
	require.NoError(t, err)
	return l
}

var graphKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "ConfigMap"}, {Version: "v1", Kind: "ConfigMap"}, {Version: "v1", Kind: "Secret"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "Role"}, {Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRole"},
}

// randomGraph creates objects that refer to earlier ones. A quarter of the references are spoilt on purpose, and others
// cross a namespace or a scope by chance.
func randomGraph(t *testing.T, random *rand.Rand, name string, namespaces [2]string) (objects []*unstructured.Unstructured) {
	t.Helper()
	for i := range 14 {
		o := &unstructured.Unstructured{}
		o.SetGroupVersionKind(graphKinds[random.IntN(len(graphKinds))])
		o.SetName(fmt.Sprint(name, "-", i))
		if o.GetKind() != "ClusterRole" {
			o.SetNamespace(namespaces[random.IntN(8)/7])
		}
		var refs []metav1.OwnerReference
		for _, at := range random.Perm(i)[:min(i, []int{0, 1, 1, 1, 1, 2, 2, 3}[random.IntN(8)])] {
			ref := owner.Ref(objects[at].GroupVersionKind(), objects[at])
			ref.BlockOwnerDeletion = new(random.IntN(2) == 0)
			switch random.IntN(24) {
			case 0:
				ref.APIVersion, ref.Kind = "v1", "Service"
			case 1:
				ref.Name += "-typo"
			case 2:
				ref.UID = types.UID(fmt.Sprint("never-", o.GetName(), at))
			case 3:
				ref.APIVersion += "beta7"
			case 4:
				ref.Kind = "Widget"
			case 5:
				ref.Kind = strings.ToLower(ref.Kind)
			}
			refs = append(refs, ref)
		}
		o.SetOwnerReferences(refs)
		require.NoError(t, cluster.Create(t.Context(), o))
		objects = append(objects, o)
	}
	return objects
}

func TestTheModelPredictsTheRealCollector(t *testing.T) {
	random := rand.New(rand.NewPCG(*graphSeed, 0)) //nolint:gosec // It is seeded on purpose.
	namespaces := [2]string{cluster.NewNamespace(t).Name, cluster.NewNamespace(t).Name}
	var all [][]*unstructured.Unstructured
	want := map[string]string{}
	for i := range *graphs {
		all = append(all, randomGraph(t, random, fmt.Sprint("graph-", i), namespaces))
		for _, o := range all[i] {
			want[o.GetName()] = "there"
		}
	}
	tally := map[string]int{}
	expect := func(outcome ownership.Outcome) {
		for state, objects := range map[string][]*ownership.Object{"gone": outcome.Deleted, "terminating": outcome.Blocked} {
			for _, o := range objects {
				if _, ours := want[o.Name]; ours {
					want[o.Name] = state
					tally[state]++
				}
			}
		}
		tally["survives"] += len(outcome.Survivors)
	}
	settled := func() {
		t.Helper()
		// An object whose owner never existed shows when the collector has looked at all that came before it.
		marker := cluster.In(t, namespaces[0]).Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {generateName: marker-,
			ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: none, uid: none}]}}`).Object
		kube.Eventually(t, func(c *assert.CollectT) {
			require.Error(c, cluster.Get(t.Context(), client.ObjectKeyFromObject(marker), marker))
			wrong := map[string]string{}
			for _, o := range slices.Concat(all...) {
				state, now := "there", o.DeepCopy()
				if err := cluster.Get(t.Context(), client.ObjectKeyFromObject(o), now); err != nil {
					require.NoError(c, client.IgnoreNotFound(err))
					state = "gone"
				} else if now.GetDeletionTimestamp() != nil {
					state = "terminating"
				}
				if state != want[o.GetName()] {
					wrong[o.GetName()] = fmt.Sprint(state, ", not ", want[o.GetName()], ": ", o.GetKind(), " ", o.GetOwnerReferences())
				}
			}
			require.Empty(c, wrong)
		})
	}

	expect(gather(t, "").Settle())
	stop := cluster.StartControllers(t, "garbagecollector")
	settled()

	// In each graph, the object with the most dependents goes.
	l := gather(t, "")
	for i, objects := range all {
		victim := slices.MaxFunc(objects, func(a, b *unstructured.Unstructured) int {
			weight := func(o *unstructured.Unstructured) int {
				if want[o.GetName()] != "there" {
					return -1
				}
				return len(l.Dependents(&ownership.Object{UID: o.GetUID()}))
			}
			return weight(a) - weight(b)
		})
		policy := []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan}[i%3]
		expect(l.Delete(l.Holder(metav1.OwnerReference{UID: victim.GetUID()}), policy))
		require.NoError(t, cluster.Delete(t.Context(), victim, client.PropagationPolicy(policy)))
	}
	settled()

	stop()
	cluster.StartControllers(t, "garbagecollector")
	settled()
	t.Log(len(want), "objects:", tally)
	require.Len(t, tally, 3, "the graphs do not cover every outcome")
}
