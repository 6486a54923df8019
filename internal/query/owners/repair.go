package owners

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Result is what has come of a repair.
type Result string

// The results. An object is left if it has faults, and nothing firm to correct them by.
const (
	Planned Result = "Planned"
	Applied Result = "Applied"
	Refused Result = "Refused"
	Left    Result = "Left"
	Failed  Result = "Failed"
)

// Repair is one item of podsteward owners repair. Its JSON is a public format.
type Repair struct {
	Name
	Result Result           `json:"result"`
	Edits  []ownership.Edit `json:"edits,omitempty"`
	// Reason says why it was not done, and what is left.
	Reason string `json:"reason,omitempty"`

	object *ownership.Object
	drop   bool
}

// Plan changes nothing. With drop, it removes the references that can never work.
func (g *Graph) Plan(drop bool) []*Repair {
	plan := []*Repair{}
	for _, o := range g.dependents() {
		links := g.Links(o)
		if !slices.ContainsFunc(links, func(link ownership.Link) bool { return link.Fault != "" }) {
			continue
		}
		_, edits, refusal := g.Repair(o, drop)
		r := &Repair{Name: nameOf(o), Result: Planned, Edits: edits, object: o, drop: drop}
		for _, link := range links {
			if link.Fault != "" && !slices.ContainsFunc(edits, func(e ownership.Edit) bool { return e.From == link.Ref }) {
				r.Reason = link.Problem() + "; " + link.Advice(o)
			}
		}
		if refusal != nil {
			r.Result, r.Reason = Refused, "the edit could get it collected: "+refusal.Error()
		} else if len(edits) == 0 {
			r.Result = Left
		}
		plan = append(plan, r)
	}
	return plan
}

// Apply makes a planned repair, if it still holds for the object and its owners as they are now.
func (g *Graph) Apply(ctx context.Context, c client.Client, r *Repair) {
	if r.Result != Planned {
		return
	}
	if err := g.apply(ctx, c, r); err != nil {
		r.Result, r.Reason = Failed, err.Error()
	} else {
		r.Result = Applied
	}
}

func (g *Graph) apply(ctx context.Context, c client.Client, r *Repair) error {
	object := owners.Metadata(r.object.Kind)
	if err := c.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name.Name}, object); err != nil {
		return err
	}
	now := ownership.World{Kinds: g.Kinds, Get: owners.Getter(ctx, c)}
	now.Holder = func(ref metav1.OwnerReference) *ownership.Object {
		if was := g.Holder(ref); was != nil {
			if is, err := now.Get(ownership.Kind{GroupVersionKind: was.Kind}, was.Namespace, was.Name); err == nil && is.UID == ref.UID {
				return is
			}
		}
		return nil
	}
	refs, edits, err := now.Repair(ownership.ObjectOf(r.object.Kind, object), r.drop)
	if err != nil {
		return err
	}
	if object.UID != r.object.UID || !reflect.DeepEqual(edits, r.Edits) {
		return errors.New("it or its owner has changed since the plan was made")
	}
	// The UID and the version are preconditions.
	encoded, err := json.Marshal(refs)
	if err != nil {
		return err
	}
	patch := fmt.Sprintf(`{"metadata": {"uid": %q, "resourceVersion": %q, "ownerReferences": %s}}`, object.UID, object.ResourceVersion, encoded)
	return c.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(patch)))
}
