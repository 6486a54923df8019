package presetguard

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/state"
)

// covering names the ClusterPodPresets that cover a namespace. The API server has checked that the user may write
// presets there, and so may create pods, whose annotations would show the same names. It gives nothing but names,
// because a cluster preset's content and status may speak of other tenants.
func (g *Guard) covering(ctx context.Context, namespace string) (*admissionv1.AdmissionResponse, error) {
	if !g.Catalog.Synced() {
		return nil, state.ErrNotSynced
	}
	presets, _, err := g.Catalog.Covering(ctx, namespace)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range presets {
		if p.ID.IsCluster() {
			names = append(names, p.Key().Name)
		}
	}
	return &admissionv1.AdmissionResponse{Allowed: true, Warnings: admission.CoveringWarnings(names)}, nil
}
