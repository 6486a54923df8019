package ui

import (
	"context"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// treeTimeout allows for every kind of a large cluster.
const treeTimeout = time.Minute

// graphOf names the group too, since two may have one kind.
func graphOf(apiVersion, kind, namespace, name string) string {
	return link("/owners", "namespace", namespace, "object", schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind().String()+"/"+name)
}

func (s *Server) owners(p *page) (int, g.Node) {
	object := strings.TrimSpace(p.request.URL.Query().Get("object"))
	p.title, p.fields = "Owner graph", field("Object", "object", object, "deploy/web")
	heading := h.H1(g.Text(p.title))
	if object == "" {
		return http.StatusOK, g.Group{heading, h.P(h.Class("empty"), g.Text("Name an object above, such as "), h.Code(g.Text("deploy/web")), g.Text(" or "), h.Code(g.Text("node/worker-1")), g.Text(".")), p.back()}
	}
	ctx, cancel := context.WithTimeout(p.request.Context(), treeTimeout)
	defer cancel()
	tree, err := s.Tree(ctx, p.namespace, object)
	if err != nil {
		return http.StatusNotFound, p.deadEnd("There is no graph of " + text.Bound(object, 100) + ": " + strings.ReplaceAll(explain(err), "\n", "; ") + ".")
	}
	picture := draw(tree.Node)
	return http.StatusOK, g.Group{
		heading, p.back(), warnings(tree.Warnings), h.P(h.Class("quiet"), g.Text("Owners stand to the left of what they own, and those in trouble come first. Choose a box to draw its graph.")),
		g.Map(picture.Problems, func(problem string) g.Node { return h.P(h.Class("notice failed"), words(problem)) }),
		h.Div(h.Class("card scroll"), h.SVG(h.Class("graph"), number("width", picture.Width), number("height", picture.Height), h.Role("group"), h.Aria("label", "The owners and dependents of "+object),
			g.Map(picture.Edges, func(e edge) g.Node { return g.El("path", h.Class(e.Class), g.Attr("d", e.Path)) }), g.Map(picture.Boxes, drawBox))),
	}
}

func drawBox(b *box) g.Node {
	line := func(class string, y int, s string) g.Node {
		return g.El("text", h.Class(class), number("x", b.X+10), number("y", b.Y+y), words(s))
	}
	return h.A(g.If(b.Link != "", h.Href(b.Link)), h.Class(b.Class), g.El("title", words(b.Full)),
		rect("", b.X, b.Y, boxWidth, boxHeight, number("rx", 6)), line("", 18, b.Title), line(map[bool]string{true: "failed", false: "quiet"}[b.Unwell], 35, b.Detail))
}
