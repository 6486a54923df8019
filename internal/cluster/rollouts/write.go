package rollouts

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// FieldManager is the name under which hooks write workloads. Flux takes away what a name that starts with kubectl has
// written, as the plugin's would.
const FieldManager = "podsteward"

// Change patches a workload as it was read. If that changes its template, the fields are left with no owner, so
// that they are in the way of nobody's server-side apply.
func Change(ctx context.Context, c client.Client, before, after client.Object) error {
	restores := !equality.Semantic.DeepEqual(TemplateOf(before), TemplateOf(after))
	err := c.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), client.FieldOwner(FieldManager))
	if err != nil || !restores {
		return err
	}
	return retry.OnError(retry.DefaultBackoff, apierrors.IsInvalid, func() error {
		if err := c.Patch(ctx, after, client.RawPatch(types.MergePatchType, []byte("{}"))); err != nil {
			return err
		}
		at := slices.IndexFunc(after.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == FieldManager && e.Subresource == "" })
		if at < 0 {
			return nil
		}
		// The list may have been sorted anew meanwhile.
		patch := fmt.Appendf(nil, `[{"op": "test", "path": "/metadata/managedFields/%[1]d/manager", "value": %[2]q}, {"op": "remove", "path": "/metadata/managedFields/%[1]d"}]`, at, FieldManager)
		return c.Patch(ctx, after, client.RawPatch(types.JSONPatchType, patch))
	})
}

// TemplateOf returns that of a Deployment or a StatefulSet.
func TemplateOf(workload client.Object) *corev1.PodTemplateSpec {
	switch w := workload.(type) {
	case *appsv1.Deployment:
		return &w.Spec.Template
	case *appsv1.StatefulSet:
		return &w.Spec.Template
	}
	return &corev1.PodTemplateSpec{}
}
