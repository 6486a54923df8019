package hook

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWhoseTemplateIsLeftAlone(t *testing.T) {
	const pods, scale = `{"f:spec":{"f:template":{"f:spec":{"f:containers":{}}}}}`, `{"f:spec":{"f:replicas":{}}}`
	for _, c := range []struct {
		manager   string
		operation metav1.ManagedFieldsOperationType
		fields    string
		declared  bool
	}{
		{"kustomize-controller", metav1.ManagedFieldsOperationApply, pods, true},
		{"kubectl", metav1.ManagedFieldsOperationApply, pods, true},
		{"helm", metav1.ManagedFieldsOperationUpdate, pods, true},
		{"argocd-controller", metav1.ManagedFieldsOperationUpdate, pods, true},
		{"kubectl-client-side-apply", metav1.ManagedFieldsOperationUpdate, pods, false},
		{"scaler", metav1.ManagedFieldsOperationApply, scale, false},
	} {
		var d metav1.ObjectMeta
		d.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: c.manager, Operation: c.operation, FieldsV1: metav1.NewFieldsV1(c.fields)}}
		assert.Equal(t, c.declared, Declared(d), c.manager)
	}
}
