// Package owner follows and makes owner references. The caller says how an owner is read.
package owner

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ErrGone means that no object has the reference's name and UID.
var ErrGone = errors.New("it does not exist")

// ErrUnavailable marks a fault, such as a timeout, that might be gone at the next try.
var ErrUnavailable = errors.New("it cannot be read for now")

// Ancestor is an owner, or an owner's owner. Its kind and name come from the reference, so they are known even if it
// cannot be read.
type Ancestor struct {
	metav1.OwnerReference
	Labels map[string]string
	// Controls means that controller references lead all the way to it.
	Controls bool
	// Err says why it could not be read. Its labels and its own owners are then unknown.
	Err error
}

// GroupKind returns the ancestor's group and kind.
func (a Ancestor) GroupKind() schema.GroupKind { return KindOf(a.OwnerReference) }

func (a Ancestor) String() string { return a.Kind + "/" + a.Name }

// KindOf returns the group and kind that a reference names.
func KindOf(ref metav1.OwnerReference) schema.GroupKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
}

// Ancestors lists an object's ancestors, nearest first.
type Ancestors []Ancestor

// Workload returns the topmost controller, which is what people know a pod by.
func (as Ancestors) Workload() (Ancestor, bool) {
	for _, a := range slices.Backward(as) {
		if a.Controls {
			return a, true
		}
	}
	return Ancestor{}, false
}

// WorkloadOr refers to a pod's workload, or to the pod if it has none.
func (as Ancestors) WorkloadOr(pod *metav1.ObjectMeta) corev1.ObjectReference {
	if w, ok := as.Workload(); ok {
		return In(w.OwnerReference, pod.Namespace)
	}
	return corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}

// WorkloadName returns Kind/name of a pod's workload, or of the pod if it has none.
func (as Ancestors) WorkloadName(pod *metav1.ObjectMeta) string {
	if workload, ok := as.Workload(); ok {
		return workload.String()
	}
	if pod.Name == "" {
		return "Pod/" + pod.GenerateName + "*"
	}
	return "Pod/" + pod.Name
}

// MaxAncestors bounds the reads for one object, whose author chooses its references.
const MaxAncestors = 16

// Trace follows references upwards, breadth first. It visits each owner once, so cycles end.
func Trace(refs []metav1.OwnerReference, read func(metav1.OwnerReference) (*metav1.ObjectMeta, error)) Ancestors {
	var found Ancestors
	enqueue := func(refs []metav1.OwnerReference, controls bool) {
		for _, ref := range refs {
			seen := slices.ContainsFunc(found, func(a Ancestor) bool {
				return a.UID == ref.UID && a.Kind == ref.Kind && a.Name == ref.Name
			})
			if !seen && len(found) < MaxAncestors {
				found = append(found, Ancestor{OwnerReference: ref, Controls: controls && ref.Controller != nil && *ref.Controller})
			}
		}
	}
	enqueue(refs, true)
	for i := 0; i < len(found); i++ { //nolint:intrange // The list grows meanwhile.
		owner, err := read(found[i].OwnerReference)
		found[i].Err = err
		if err == nil {
			found[i].Labels = owner.Labels
			enqueue(owner.OwnerReferences, found[i].Controls)
		}
	}
	return found
}

// In refers to an owner in a namespace.
func In(ref metav1.OwnerReference, namespace string) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: namespace, Name: ref.Name, UID: ref.UID}
}
