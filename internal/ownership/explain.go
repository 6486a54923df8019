package ownership

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

// Fix returns the reference that was meant, or nil. The only firm evidence is the UID, held by an object that can be
// the owner. A name is none: an object that was created again under it is another object.
func (l Link) Fix(child *Object) *metav1.OwnerReference {
	if l.Fault == "" || l.Holder == nil || l.Holder.UID == child.UID || (l.Holder.Namespace != "" && l.Holder.Namespace != child.Namespace) {
		return nil
	}
	fix := owner.Ref(l.Holder.Kind, &metav1.ObjectMeta{Name: l.Holder.Name, UID: l.Holder.UID})
	fix.Controller, fix.BlockOwnerDeletion = l.Ref.Controller, l.Ref.BlockOwnerDeletion
	return &fix
}

// Spell writes a reference as it would stand in a manifest.
func Spell(ref metav1.OwnerReference) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s, uid: %s}", ref.APIVersion, ref.Kind, ref.Name, ref.UID)
}

// Problem says what is wrong, or nothing if the owner is there.
func (l Link) Problem() string {
	if l.present() {
		return ""
	}
	var why string
	switch l.Fault {
	case OwnerGone:
		why = "names an object that does not exist here"
	case WrongUID:
		why = "has another UID than that object"
	case WrongKind, WrongName:
		why = "has the UID of " + l.Holder.String()
	case OtherNamespace:
		why = "points into namespace " + l.Holder.Namespace
	case UnservedVersion:
		why = "has version " + l.Ref.APIVersion + ", which the cluster does not serve"
	case UnknownKind:
		why = "has a kind that the cluster does not serve in " + l.Ref.APIVersion
	case WrongScope:
		why = "names a namespaced owner for an object without a namespace"
	default:
		why = fmt.Sprint("cannot be checked: ", l.Unknown)
	}
	return "the owner reference to " + l.Ref.Kind + "/" + l.Ref.Name + " " + why
}

// Advice gives the right reference, if there is one.
func (l Link) Advice(child *Object) string {
	switch fix := l.Fix(child); {
	case fix != nil:
		return "the right reference is " + Spell(*fix)
	case l.Fault == WrongUID:
		return "if that object is meant, the right reference is " + Spell(owner.Ref(l.Namesake.Kind, &metav1.ObjectMeta{Name: l.Namesake.Name, UID: l.Namesake.UID}))
	case l.Fault == WrongScope:
		return "remove the reference, or use an owner that has no namespace either"
	case l.Holder != nil:
		return "remove the reference, or use an owner that is in the same namespace or in none"
	}
	return "correct or remove the reference"
}

// Consequence says what the collector "will" or "would" do with an object that has a faulty reference.
func (f Fate) Consequence(will string) string {
	return "the garbage collector " + will + " " + map[Fate]string{
		Deleted:        "delete this object",
		NeverCollected: "never delete this object, even when its owners have gone",
		Kept:           "drop the reference, and keep this object for its other owner",
		UnknownFate:    "delete this object unless another of its owners exists",
	}[f]
}
