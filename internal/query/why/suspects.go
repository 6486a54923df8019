package why

import (
	"cmp"
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// readSuspects finds the controllers whose pods are refused, by their Events and then by their conditions.
func (in *inquiry) readSuspects(ctx context.Context) error {
	if in.namesPod() {
		return nil
	}
	const consequence = "a workload whose pods are refused may be missed, or shown for a while after that has passed"
	for _, name := range slices.Sorted(maps.Keys(in.namespaces)) {
		ns := in.in(name)
		for _, about := range slices.SortedFunc(maps.Keys(ns.events), func(a, b subject) int { return cmp.Compare(a.kind+a.name, b.kind+b.name) }) {
			if kind, accused := triage.Accused(ns.events[about][0]); accused {
				suspect, err := triage.ReadSuspect(ctx, in.Reader, kind, client.ObjectKey{Namespace: name, Name: about.name})
				if err := in.without(err, "get "+kind.Kind+"s", consequence); err != nil {
					return err
				}
				ns.suspects = append(ns.suspects, suspect)
			}
		}
	}

	type listing struct {
		kind schema.GroupVersionKind
		list client.ObjectList
	}
	listings := []listing{{workload.Deployment, &appsv1.DeploymentList{}}}
	// ReplicaSets are many, and their Deployments repeat their conditions.
	if in.saved() || in.Name != "" {
		listings = append(listings, listing{workload.ReplicaSet, &appsv1.ReplicaSetList{}}, listing{workload.ReplicationController, &corev1.ReplicationControllerList{}})
	}
	for _, l := range listings {
		if !in.saved() && in.Name != "" && l.kind != in.Kind {
			continue
		}
		err := list.Each(ctx, in.Reader, l.list, func(object client.Object) error {
			if ns, suspect := in.in(object.GetNamespace()), triage.SuspectOf(l.kind, object); suspect.Refused() {
				ns.suspects = append(ns.suspects, suspect)
			}
			return nil
		}, client.InNamespace(in.Namespace))
		if err := in.without(err, "list "+l.kind.Kind+"s", consequence); err != nil {
			return err
		}
	}
	return nil
}
