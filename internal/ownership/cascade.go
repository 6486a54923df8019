package ownership

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// Outcome is what a deletion does. Objects that it does not touch are left out.
type Outcome struct {
	Deleted []*Object
	// Blocked have been listed to go, and wait for a dependent that never will.
	Blocked []*Object
	// Survivors refer to something that goes, and stay.
	Survivors []Survivor
}

// Survivor is an object that outlives an owner, and why.
type Survivor struct {
	*Object
	Why string
}

// Settle returns what the collector deletes by itself.
func (g *Graph) Settle() Outcome {
	s := &collection{Graph: g, policies: map[types.UID]metav1.DeletionPropagation{}}
	for _, o := range g.Objects {
		s.examine(o)
	}
	return s.outcome()
}

// Delete returns what a deletion would do, once the finalizers of other controllers have let it.
func (g *Graph) Delete(o *Object, policy metav1.DeletionPropagation) Outcome {
	s := &collection{Graph: g, policies: map[types.UID]metav1.DeletionPropagation{}}
	s.remove(o, policy)
	return s.outcome()
}

// A collection is the collector at work.
type collection struct {
	*Graph
	going []*Object
	// policies has that of each object that is going.
	policies map[types.UID]metav1.DeletionPropagation
}

func (s *collection) remove(o *Object, policy metav1.DeletionPropagation) {
	s.going, s.policies[o.UID] = append(s.going, o), policy
	for _, dependent := range s.Dependents(o) {
		s.examine(dependent)
	}
}

// linksLeft returns an object's links, as they are with what is going.
func (s *collection) linksLeft(o *Object) Links {
	// Orphaning goes by the UID alone, so it takes out faulty references too.
	links := slices.DeleteFunc(s.Links(o), func(l Link) bool { return s.policies[l.Ref.UID] == metav1.DeletePropagationOrphan })
	for i, l := range links {
		if l.present() && s.policies[l.Ref.UID] != "" {
			links[i].Fault = OwnerGone
		}
	}
	return links
}

func (s *collection) examine(o *Object) {
	if s.policies[o.UID] != "" || s.linksLeft(o).Fate() != Deleted {
		return
	}
	awaited := slices.ContainsFunc(o.Owners, func(ref metav1.OwnerReference) bool { return s.policies[ref.UID] == metav1.DeletePropagationForeground })
	switch {
	case awaited && len(s.Dependents(o)) > 0:
		s.remove(o, metav1.DeletePropagationForeground)
	case slices.Contains(o.Finalizers, metav1.FinalizerOrphanDependents):
		s.remove(o, metav1.DeletePropagationOrphan)
	case slices.Contains(o.Finalizers, metav1.FinalizerDeleteDependents):
		s.remove(o, metav1.DeletePropagationForeground)
	default:
		s.remove(o, metav1.DeletePropagationBackground)
	}
}

func (s *collection) outcome() (out Outcome) {
	blocked, listed := s.blocked(), map[*Object]bool{}
	for _, o := range s.going {
		if blocked[o.UID] {
			out.Blocked = append(out.Blocked, o)
		} else {
			out.Deleted = append(out.Deleted, o)
		}
		for _, dependent := range s.Dependents(o) {
			if s.policies[dependent.UID] == "" && !listed[dependent] {
				listed[dependent], out.Survivors = true, append(out.Survivors, Survivor{dependent, s.whyKept(dependent)})
			}
		}
	}
	return out
}

func (s *collection) blocked() map[types.UID]bool {
	blocked := map[types.UID]bool{}
	var block func(*Object)
	block = func(dependent *Object) {
		for _, ref := range dependent.Owners {
			if owner := s.byUID[ref.UID]; owner != nil && ptr.Deref(ref.BlockOwnerDeletion, false) &&
				s.policies[ref.UID] == metav1.DeletePropagationForeground && !blocked[ref.UID] {
				blocked[ref.UID] = true
				block(owner)
			}
		}
	}
	for _, o := range s.going {
		for _, dependent := range s.Dependents(o) {
			if s.policies[dependent.UID] == "" && s.linksLeft(dependent).Fate() == NeverCollected {
				block(dependent)
			}
		}
	}
	return blocked
}

func (s *collection) whyKept(o *Object) string {
	links := s.linksLeft(o)
	if at := slices.IndexFunc(links, Link.unresolvable); at >= 0 {
		return links[at].Problem()
	}
	if at := slices.IndexFunc(links, Link.present); at >= 0 {
		return "it also belongs to " + links[at].Holder.String()
	}
	if at := slices.IndexFunc(links, Link.unknown); at >= 0 {
		return links[at].Problem()
	}
	return "it is orphaned"
}
