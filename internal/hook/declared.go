package hook

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Declared reports whether a tool keeps a workload's template as a manifest has it. To change it would make that
// tool's next server-side apply a conflict, show as drift, and hide from the tool that its release has failed.
func Declared(workload metav1.ObjectMeta) bool {
	applied := slices.ContainsFunc(workload.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		byTool := entry.Operation == metav1.ManagedFieldsOperationApply || entry.Manager == "helm" || strings.HasPrefix(entry.Manager, "argocd")
		return byTool && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:containers"`)
	})
	return applied || OfHelm(workload) || metav1.HasAnnotation(workload, "argocd.argoproj.io/tracking-id")
}

// OfHelm reports whether a workload is part of a release.
func OfHelm(workload metav1.ObjectMeta) bool {
	return metav1.HasAnnotation(workload, "meta.helm.sh/release-name")
}
