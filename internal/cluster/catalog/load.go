package catalog

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
)

// Loaded is the presets that a user can see.
type Loaded struct {
	// Catalog has those that are in force, and Objects has all.
	Catalog  *Catalog
	Objects  []v1.Preset
	Warnings []string
	// ClusterHidden means that the user may not list ClusterPodPresets.
	ClusterHidden bool
}

// Load reads the cluster presets and those of one namespace, or of all for "".
func Load(ctx context.Context, reader client.Reader, namespace string) (Loaded, error) {
	var l Loaded
	var own v1.PodPresetList
	if err := reader.List(ctx, &own, client.InNamespace(namespace)); err != nil {
		return l, err
	}
	var shared v1.ClusterPodPresetList
	if err := reader.List(ctx, &shared); apierrors.IsForbidden(err) {
		l.ClusterHidden = true
		l.Warnings = append(l.Warnings, "you may not list ClusterPodPresets, so they and conflicts with them are left out")
	} else if err != nil {
		return l, err
	}

	exempt := []string{metav1.NamespaceSystem}
	for i := range shared.Items {
		l.Objects, exempt = append(l.Objects, &shared.Items[i]), append(exempt, shared.Items[i].Status.ExemptNamespaces...)
	}
	for i := range own.Items {
		l.Objects = append(l.Objects, &own.Items[i])
		if StateOf(&own.Items[i]) == v1.ReasonNamespaceExempt {
			exempt = append(exempt, own.Items[i].Namespace)
		}
	}
	l.Catalog = New(nil, owners.NewMemo(reader), exempt)
	for _, object := range l.Objects {
		l.Catalog.Put(object)
	}
	return l, nil
}

// Pending is the state of a preset that the operator has not seen as it is now.
const Pending = "Pending"

// StateOf returns the reason of the Ready condition, or Pending.
func StateOf(object v1.Preset) string {
	ready := meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != object.GetGeneration() {
		return Pending
	}
	return ready.Reason
}
