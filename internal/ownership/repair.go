package ownership

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/owner"
)

// Edit corrects a reference, or removes it.
type Edit struct {
	From metav1.OwnerReference  `json:"from"`
	To   *metav1.OwnerReference `json:"to"`
}

// Repair returns an object's references as they should be. With drop, those that can never work and have no fix are
// removed. An error is a refusal: with the edits made, the object might be collected.
func (w World) Repair(child *Object, drop bool) (refs []metav1.OwnerReference, edits []Edit, err error) {
	refs = []metav1.OwnerReference{}
	for _, l := range w.Links(child) {
		switch fix := l.Fix(child); {
		case fix != nil:
			edits = append(edits, Edit{l.Ref, fix})
			if !slices.ContainsFunc(refs, func(ref metav1.OwnerReference) bool { return Spell(ref) == Spell(*fix) }) {
				refs = append(refs, *fix)
			}
		case drop && l.unresolvable() && !l.unsure:
			edits = append(edits, Edit{From: l.Ref})
		default:
			refs = append(refs, l.Ref)
		}
	}
	if len(edits) > 0 {
		repaired := *child
		repaired.Owners = refs
		err = w.lasts(&repaired, owner.MaxAncestors)
	}
	return refs, edits, err
}

// lasts returns nil only if an object is sure to stay: some line of its owners does, to the top.
func (w World) lasts(o *Object, depth int) error {
	links := w.Links(o)
	switch fate := links.Fate(); {
	case o.Terminating:
		return fmt.Errorf("%s is being deleted", o)
	case len(links) == 0, fate == NeverCollected:
		return nil
	case depth == 0:
		return errors.New("its owners form a cycle or a very long line")
	}
	var err error
	for _, l := range links {
		if !l.present() {
			err = fmt.Errorf("%s would be left without a sure owner: %s", o, l.Problem())
			continue
		}
		if err = w.lasts(l.Holder, depth-1); err == nil {
			break
		}
	}
	return err
}
