// Package ownership is a model of Kubernetes' garbage collector: what it makes of each owner reference, what a deletion
// would take with it, and which corrections are safe. The caller says how an object is read.
package ownership

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

// Object is as much of one as the garbage collector looks at.
type Object struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
	UID             types.UID
	Owners          []metav1.OwnerReference
	Finalizers      []string
	Terminating     bool
}

// ObjectOf keeps that much.
func ObjectOf(kind schema.GroupVersionKind, o metav1.Object) *Object {
	return &Object{
		Kind: kind, Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID(),
		Owners: o.GetOwnerReferences(), Finalizers: o.GetFinalizers(), Terminating: o.GetDeletionTimestamp() != nil,
	}
}

func (o *Object) String() string { return o.Kind.Kind + "/" + o.Name }

// World is where owners are looked up.
type World struct {
	Kinds Kinds
	// Get returns ErrGone only if the object is known not to exist. The namespace is empty for a kind without one.
	Get func(kind Kind, namespace, name string) (*Object, error)
	// Holder returns the object that has a reference's UID, or nil if none is known to.
	Holder func(ref metav1.OwnerReference) *Object
}

// Fault is what is wrong with a reference. Faults are public: they stand in JSON and metrics.
type Fault string

// The faults. For the first five the collector finds the owner absent, and for the rest it cannot look.
const (
	OwnerGone      Fault = "OwnerGone"
	WrongUID       Fault = "WrongUID"
	WrongKind      Fault = "WrongKind"
	WrongName      Fault = "WrongName"
	OtherNamespace Fault = "OtherNamespace"

	UnservedVersion Fault = "UnservedVersion"
	UnknownKind     Fault = "UnknownKind"
	WrongScope      Fault = "WrongScope"
)

// Link is a reference and what comes of it.
type Link struct {
	Ref metav1.OwnerReference
	// Fault is empty if the owner is there, or if Unknown says why nobody can tell.
	Fault   Fault
	Unknown error
	// Holder has the reference's UID, and Namesake its name but another UID. Either may be nil.
	Holder, Namesake *Object

	// unsure means that a holder may be among what could not be read.
	unsure bool
}

func (l Link) present() bool { return l.Fault == "" && l.Unknown == nil }

func (l Link) unknown() bool { return l.Unknown != nil }

func (l Link) unresolvable() bool {
	return l.Fault == UnservedVersion || l.Fault == UnknownKind || l.Fault == WrongScope
}

// Follow looks for one owner of an object, as the collector does, and then for what was meant.
func (w World) Follow(child *Object, ref metav1.OwnerReference) Link {
	l, named := Link{Ref: ref}, schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	kind, err := w.Kinds.Resolve(named)
	switch {
	case errors.Is(err, errUnserved):
		return w.unserved(child, l, named)
	case err != nil:
		l.Unknown = err
		return l
	case kind.Namespaced && child.Namespace == "":
		l.Fault, l.Holder = WrongScope, w.Holder(ref)
		return l
	}
	found, err := w.get(kind, child, ref)
	if err == nil && found.UID == ref.UID {
		l.Holder = found
		return l
	}
	// A UID is unique, so whoever holds it settles what could not be read.
	l.Holder, l.Namesake = w.Holder(ref), found
	switch {
	case l.Holder != nil && l.Holder.Namespace != "" && l.Holder.Namespace != child.Namespace:
		l.Fault = OtherNamespace
	case l.Holder != nil && l.Holder.Kind.GroupKind() != kind.GroupKind():
		l.Fault = WrongKind
	case l.Holder != nil && l.Holder.Name != ref.Name:
		l.Fault = WrongName
	case err == nil:
		l.Fault, l.Holder = WrongUID, nil
	case errors.Is(err, owner.ErrGone):
		l.Fault, l.Holder = OwnerGone, nil
	case l.Holder == nil:
		l.Unknown = err
	}
	return l
}

func (w World) get(kind Kind, child *Object, ref metav1.OwnerReference) (*Object, error) {
	if !kind.Namespaced {
		return w.Get(kind, "", ref.Name)
	}
	return w.Get(kind, child.Namespace, ref.Name)
}

func (w World) unserved(child *Object, l Link, named schema.GroupVersionKind) Link {
	l.Fault, l.Holder = UnknownKind, w.Holder(l.Ref)
	for _, kind := range w.Kinds.Like(named) {
		if kind.Kind == named.Kind && (kind.Group == named.Group || named.Group == "extensions") {
			l.Fault = UnservedVersion
		}
		if l.Holder != nil || (kind.Namespaced && child.Namespace == "") {
			continue
		}
		if found, err := w.get(kind, child, l.Ref); err == nil && found.UID == l.Ref.UID {
			l.Holder = found
		} else if err != nil && !errors.Is(err, owner.ErrGone) {
			l.unsure = true
		}
	}
	return l
}

// Fate is what the collector does with an object.
type Fate string

// The fates.
const (
	Kept           Fate = "Kept"
	Deleted        Fate = "Deleted"
	NeverCollected Fate = "NeverCollected"
	UnknownFate    Fate = "Unknown"
)

// Links are all the references of one object.
type Links []Link

// Links follows all the references of an object.
func (w World) Links(child *Object) Links {
	links := make(Links, len(child.Owners))
	for i, ref := range child.Owners {
		links[i] = w.Follow(child, ref)
	}
	return links
}

// Fate applies the collector's rules: one reference that it cannot look up stops it, and one owner that is there is enough.
func (ls Links) Fate() Fate {
	switch {
	case slices.ContainsFunc(ls, Link.unresolvable):
		return NeverCollected
	case len(ls) == 0, slices.ContainsFunc(ls, Link.present):
		return Kept
	case slices.ContainsFunc(ls, Link.unknown):
		return UnknownFate
	}
	return Deleted
}
