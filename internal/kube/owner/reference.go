package owner

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ControllerRef returns a controller reference to an owner. It leaves out blockOwnerDeletion, which takes a permission
// on the owner's finalizers wherever OwnerReferencesPermissionEnforcement is on.
func ControllerRef(kind schema.GroupVersionKind, owner metav1.Object) metav1.OwnerReference {
	ref := Ref(kind, owner)
	ref.Controller = new(true)
	return ref
}

// Ref returns a plain reference to an owner.
func Ref(kind schema.GroupVersionKind, owner metav1.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: owner.GetName(), UID: owner.GetUID()}
}
