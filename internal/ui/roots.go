package ui

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	rootsToAPage = 10
	// fewBranches is the most that a box of a chain has, except on the root's own page.
	fewBranches = 6
)

// byHarm puts the roots that most pods suffer from first, and keeps the order otherwise.
func byHarm(roots []*root.Root) []*root.Root {
	return slices.SortedStableFunc(slices.Values(roots), func(a, b *root.Root) int { return b.Pods() - a.Pods() })
}

func (p *page) roots() g.Node {
	l := listing{id: "roots", title: "Roots: what to fix", parameter: "roots", size: rootsToAPage, empty: g.Text("No root was found.")}
	return paged(p, l, byHarm(p.Roots), func(r *root.Root) g.Node { return p.root(r, fewBranches) })
}

func (p *page) addressOf(r *root.Root) string {
	return link(incident.RootPath(string(r.Cause), r.Namespace, r.Object), "namespace", p.namespace)
}

func (p *page) root(r *root.Root, branches int) g.Node {
	id := "root/" + string(r.Cause) + "/" + r.Detail + "/" + r.Namespace + "/" + r.Object
	return h.Article(h.ID(id), h.Class("card root"),
		h.H3(p.linked(p.addressOf(r), words(strings.TrimSpace(string(r.Cause)+" "+r.Detail)+" on "+r.Object)), g.Text(" "), span("quiet", dotted(in(r.Namespace), string(r.Certainty)))),
		h.P(words(r.Message)),
		p.chain(r, branches),
		h.Dl(p.copyable("Fix", r.Fix), fact("Field", r.Field), fact("Changed", r.Changed), fact("Evidence", r.Evidence...)),
	)
}

// chain draws the way from what is broken to all that suffers. It is a list of lists, so it can be read without the picture.
func (p *page) chain(r *root.Root, branches int) g.Node {
	own, listed := root.Affected{Namespace: r.Namespace, Object: r.Object}, map[string]bool{}
	for _, a := range r.Affects {
		listed[a.Path()] = true
	}
	below := map[string][]root.Affected{}
	for _, a := range r.Affects {
		switch {
		case a.Path() == own.Path():
			own.Pods = a.Pods
		case listed[a.Through]:
			below[a.Through] = append(below[a.Through], a)
		default:
			below[own.Path()] = append(below[own.Path()], a)
		}
	}
	if len(below) == 0 && own.Pods <= 1 {
		return nil
	}
	var draw func(a root.Affected, class string) g.Node
	draw = func(a root.Affected, class string) g.Node {
		next := slices.SortedStableFunc(slices.Values(below[a.Path()]), func(x, y root.Affected) int {
			return cmp.Or(len(below[y.Path()])-len(below[x.Path()]), y.Pods-x.Pods)
		})
		shown, pods := next[:min(len(next), branches)], ""
		if a.Pods > 0 {
			pods = text.Count(a.Pods, "pod")
		}
		return h.Li(h.Div(h.Class("box "+class), h.B(words(a.Object)), span("quiet line", dotted(in(a.Namespace), pods))),
			g.If(len(next) > 0, h.Ul(g.Map(shown, func(a root.Affected) g.Node { return draw(a, "suffers") }),
				g.If(len(next) > len(shown), h.Li(h.Div(h.Class("box"), p.linked(p.addressOf(r), g.Textf("and %d more", len(next)-len(shown)))))))))
	}
	return h.Ul(h.Class("chain"), h.Aria("label", "From what is broken to all that suffers"), draw(own, "broken"))
}

// oneRoot is where a notice leads. Its reader may see more than the operator, and so find another root for the same object.
func (p *page) oneRoot() g.Node {
	cause, namespace := p.request.PathValue("cause"), strings.TrimPrefix(p.request.PathValue("in"), incident.NoNamespace)
	object := p.request.PathValue("kind") + "/" + p.request.PathValue("name")
	p.title = cause + " on " + object
	told := slices.DeleteFunc(slices.Clone(p.Operator.Incidents), func(i incident.Incident) bool {
		return i.Cause != cause || i.Namespace != namespace || i.Object != object
	})
	if p.Partial {
		return g.Group{p.reading(), g.Map(told, p.incident), p.back()}
	}
	those := func(fits func(*root.Root) bool) []*root.Root {
		return slices.DeleteFunc(byHarm(p.Roots), func(r *root.Root) bool { return !fits(r) })
	}
	found, note := those(func(r *root.Root) bool {
		return string(r.Cause) == cause && r.Namespace == namespace && r.Object == object
	}), ""
	if len(found) == 0 {
		suffers := func(a root.Affected) bool {
			return (a.Namespace == namespace && a.Object == object) || slices.ContainsFunc(told, func(i incident.Incident) bool {
				return slices.ContainsFunc(i.Affects, func(b v1.AffectedWorkload) bool { return a.Namespace == b.Namespace && a.Object == b.Object })
			})
		}
		found = those(func(r *root.Root) bool {
			return (r.Namespace == namespace && r.Object == object) || slices.ContainsFunc(r.Affects, suffers)
		})
		switch {
		case len(found) > 0:
			note = "That root is not found now, but pods are still stuck. If it has just been fixed, they may only be waiting for their next restart. The root is now this."
		case len(told) > 0:
			note = "No pod is stuck for this now, but the operator has yet to end its incident."
		default:
			note = "No pod of " + p.scope() + " is stuck for this now. It may have been fixed, or the address may be mistyped."
		}
	}
	var stuck []triage.Group
	for _, r := range found {
		stuck = append(stuck, triage.Groups(r.Explains)...)
	}
	return g.Group{
		h.H1(words(p.title)), p.back(), p.operator(), warnings(p.Warnings), g.If(note != "", h.P(h.Class("notice outdated"), g.Text(note))),
		g.Map(found, func(r *root.Root) g.Node { return p.root(r, len(r.Affects)) }), g.If(len(found) == 0, g.Map(told, p.incident)),
		g.If(p.namespace != "", h.P(h.A(h.ID("everywhere"), h.Href(link(p.request.URL.EscapedPath(), "namespace", "")), g.Text("See whom it affects in all namespaces")))),
		paged(p, listing{id: "stuck", title: "How its pods are stuck", parameter: "page", size: pageSize}, stuck, p.group),
	}
}
