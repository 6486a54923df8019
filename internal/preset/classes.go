package preset

import (
	"bytes"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// The API server's plugins work out a pod's priority and overhead from its classes before they call a webhook, and again
// after one has changed the pod. The second time they refuse values that are not the class's, so whoever changes a
// class takes those out, and need not read the class.

func (m *merger) mergePriorityClass() {
	spec, want := &m.draft.Spec, m.content.PriorityClassName
	if want == "" {
		return
	}
	found := different
	switch {
	case spec.PriorityClassName == want:
		found = same
	case spec.PriorityClassName == "":
		found = absent
	case !m.stamped && leftUnset(m.draft, `"f:priorityClassName"`):
		// It is the cluster's globalDefault class.
		found = filledIn
	}
	write := m.settle("spec.priorityClassName", found)
	if write {
		spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = want, nil, nil
	}
}

// leftUnset reports whether the pod's managed fields, which record the request before admission, show that its author
// wrote no such name.
func leftUnset(pod *corev1.Pod, name string) bool {
	return len(pod.ManagedFields) > 0 && !slices.ContainsFunc(pod.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
		return e.FieldsV1 != nil && bytes.Contains(e.FieldsV1.GetRawBytes(), []byte(name))
	})
}

func (m *merger) mergeRuntimeClass() {
	spec, want := &m.draft.Spec, m.content.RuntimeClassName
	if want == "" {
		return
	}
	found := different
	switch have := ptr.Deref(spec.RuntimeClassName, ""); {
	case have == want:
		found = same
	case have == "":
		found = absent
	case len(spec.NodeSelector) > 0:
		// That may be from the pod's class, and would keep the pod on nodes that lack the other runtime.
		found = untouchable
	}
	write := m.settle("spec.runtimeClassName", found)
	if write {
		spec.RuntimeClassName, spec.Overhead = &want, nil
	}
}
