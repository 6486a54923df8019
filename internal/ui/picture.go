package ui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/owners"
)

// A picture is an owner graph, with owners to the left of what they own.
type picture struct {
	Width, Height int
	Boxes         []*box
	Edges         []edge
	// Problems spell out the edges that are marked.
	Problems []string
}

type box struct {
	X, Y                       int
	Title, Detail, Full, Class string
	// Link is empty for a box that leads nowhere.
	Link   string
	Unwell bool
}

type edge struct{ Path, Class string }

const (
	boxWidth, boxHeight = 230, 44
	columnWidth, row    = 270, 54
	maxBranches         = 12
)

func draw(root *owners.Node) *picture {
	p := &picture{}
	depth := levels(root)
	subject := p.place(root, depth, +1, new(0), func(n *owners.Node) []*owners.Node { return n.Dependents })
	subject.Class = "subject"
	rows := new(subject.Y / row)
	for _, owner := range root.Owners {
		p.link(p.place(owner, depth-1, -1, rows, func(n *owners.Node) []*owners.Node { return n.Owners }), subject, owner)
	}
	return p
}

// troubled is also true of one that leads to trouble.
func troubled(n *owners.Node) bool {
	return n.Unwell || n.Problem != "" || slices.ContainsFunc(n.Dependents, troubled)
}

func levels(n *owners.Node) (depth int) {
	for _, owner := range n.Owners {
		depth = max(depth, 1+levels(owner))
	}
	return depth
}

// place gives each leaf the next row, and puts a node beside its first branch.
func (p *picture) place(n *owners.Node, column, direction int, rows *int, branches func(*owners.Node) []*owners.Node) *box {
	detail := n.Kind
	if n.State != "" {
		detail += " · " + n.State
	}
	b := p.box(column, *rows, text.Abridge(n.Name.Name, 30), text.Bound(detail, 38))
	b.Full, b.Link, b.Unwell = n.Full()+" "+n.State, graphOf(n.APIVersion, n.Kind, n.Namespace, n.Name.Name), n.Unwell
	next := worstFirst(branches(n), troubled)
	for _, branch := range next[:min(len(next), maxBranches)] {
		ends := []*box{b, p.place(branch, column+direction, direction, rows, branches)}
		slices.SortFunc(ends, func(a, b *box) int { return cmp.Compare(a.X, b.X) })
		p.link(ends[0], ends[1], branch)
	}
	if len(next) > maxBranches {
		unwell := slices.DeleteFunc(slices.Clone(next[maxBranches:]), func(n *owners.Node) bool { return !troubled(n) })
		more := p.box(column+direction, *rows, fmt.Sprintf("and %d more", len(next)-maxBranches), fmt.Sprint(len(unwell), " of them in trouble"))
		more.Unwell = len(unwell) > 0
		p.link(b, more, &owners.Node{})
	}
	if len(next) == 0 || len(next) > maxBranches {
		*rows++
	}
	return b
}

func (p *picture) box(column, rows int, title, detail string) *box {
	b := &box{X: column*columnWidth + 2, Y: rows*row + 2, Title: title, Detail: detail}
	p.Boxes, p.Width, p.Height = append(p.Boxes, b), max(p.Width, b.X+boxWidth+2), max(p.Height, b.Y+boxHeight+2)
	return b
}

func (p *picture) link(left, right *box, through *owners.Node) {
	x1, y1, x2, y2 := left.X+boxWidth, left.Y+boxHeight/2, right.X, right.Y+boxHeight/2
	e := edge{Path: fmt.Sprintf("M%d %d C%d %d %[3]d %[6]d %[5]d %[6]d", x1, y1, (x1+x2)/2, y1, x2, y2)}
	if through.Problem != "" {
		e.Class, p.Problems = "failed", append(p.Problems, through.String()+": "+through.Problem)
	}
	p.Edges = append(p.Edges, e)
}
