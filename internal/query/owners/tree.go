package owners

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/ownership"
)

// Tree is the output of podsteward owners tree. Its JSON is a public format.
type Tree struct {
	*Node
	IfDeleted []Prediction `json:"ifDeleted,omitempty"`
	Warnings  []string     `json:"warnings,omitempty"`
}

// Node is an object, with its owners above the tree's subject and its dependents below.
type Node struct {
	Name
	State string `json:"state,omitempty"`
	// Unwell means that the state is a bad one.
	Unwell bool `json:"-"`
	// Problem is that of the reference which links it to the node before.
	Problem string `json:"problem,omitempty"`
	// Repeated means that it is elsewhere in the tree too, and goes on there.
	Repeated   bool    `json:"repeated,omitempty"`
	Owners     []*Node `json:"owners,omitempty"`
	Dependents []*Node `json:"dependents,omitempty"`

	object *ownership.Object
}

// Find returns an object. For a kind without a namespace, the graph must be of the whole cluster.
func (g *Graph) Find(kind schema.GroupVersionKind, namespace, name string) (*ownership.Object, error) {
	var found []*ownership.Object
	for _, o := range g.Objects {
		if o.Kind.GroupKind() == kind.GroupKind() && o.Name == name && (namespace == "" || o.Namespace == "" || o.Namespace == namespace) {
			found = append(found, o)
		}
	}
	switch len(found) {
	case 0:
		return nil, errors.New(strings.Join(append([]string{Name{Kind: kind.Kind, Namespace: namespace, Name: name}.Full() + " was not found"}, g.Warnings...), "\n"))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("several namespaces have %s; choose one with -n", found[0])
}

// Tree draws an object's ancestors and dependents.
func (g *Graph) Tree(ctx context.Context, o *ownership.Object) Tree {
	d := &drawing{Graph: g, seen: map[types.UID]bool{}}
	root := d.node(o)
	d.down(root)
	d.up(root)
	g.readStates(ctx, d.nodes)
	return Tree{Node: root, Warnings: g.Warnings}
}

type drawing struct {
	*Graph
	seen  map[types.UID]bool
	nodes []*Node
}

func (d *drawing) node(o *ownership.Object) *Node {
	n := &Node{Name: nameOf(o), Repeated: d.seen[o.UID], object: o}
	d.seen[o.UID], d.nodes = true, append(d.nodes, n)
	return n
}

func (d *drawing) up(n *Node) {
	for _, link := range d.Links(n.object) {
		owner := &Node{Name: Name{APIVersion: link.Ref.APIVersion, Kind: link.Ref.Kind, Name: link.Ref.Name}}
		if link.Holder != nil {
			owner = d.node(link.Holder)
			if !owner.Repeated {
				d.up(owner)
			}
		}
		owner.Problem, n.Owners = link.Problem(), append(n.Owners, owner)
	}
}

func (d *drawing) down(n *Node) {
	for _, o := range d.Dependents(n.object) {
		dependent := d.node(o)
		for _, ref := range o.Owners {
			if ref.UID == n.object.UID {
				dependent.Problem = d.Follow(o, ref).Problem()
			}
		}
		n.Dependents = append(n.Dependents, dependent)
		if !dependent.Repeated {
			d.down(dependent)
		}
	}
}
