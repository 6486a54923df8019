package ui

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query"
)

func (p *page) overview() g.Node {
	if p.Partial {
		return g.Group{p.reading(), p.operator(), p.incidents(), p.checks(), p.rollouts(), p.reloads()}
	}
	return g.Group{p.verdict(), p.operator(), warnings(p.Warnings), p.tiles(), p.roots(), p.stuck(), p.checks(), p.rollouts(), p.presets(), p.reloads(), p.history()}
}

func (p *page) verdict() g.Node {
	headline := h.H1(h.Class("passed"), g.Text("Nothing is wrong"))
	switch wrong := query.Wrong(p.problems); {
	case wrong > 0:
		headline = h.H1(h.Class("failed"), g.Text(text.Count(wrong, "problem")))
	case p.stale() != "":
		headline = h.H1(h.Class("quiet"), g.Text("Unknown now; nothing was wrong"))
	case len(p.problems) > 0:
		headline = h.H1(h.Class("outdated"), g.Text("Nothing is wrong yet"))
	}
	return h.Div(h.Class("verdict"), headline, span("quiet", "in "+p.scope()+": "+p.Scope()))
}

func (p *page) operator() g.Node {
	own := slices.DeleteFunc(slices.Clone(p.problems), func(problem query.Problem) bool { return problem.Type != "Operator" })
	return g.Map(own, func(problem query.Problem) g.Node {
		return h.Div(h.ID(problem.Reason+"/"+problem.Subject), h.Class("card alarm"), badge("failed", problem.Reason), span("", problem.Subject), span("line", problem.Message),
			h.Dl(p.copyable("Run", problem.Next)))
	})
}

func (p *page) tiles() g.Node {
	tile := func(id, label string, n int) g.Node {
		return h.A(h.ID("to-"+id), h.Href("#"+id), g.Text(label+" "), h.B(g.If(n > 0, h.Class("failed")), g.Text(strconv.Itoa(n))))
	}
	troubled := func(kind string) int { return query.Troubled(p.problems, kind) }
	return h.Nav(h.Class("tiles"), h.Aria("label", "Sections"),
		tile("roots", "Roots", len(p.Roots)), tile("stuck", "Stuck workloads", troubled("Stuck")), tile("checks", "Failing checks", troubled("Check")),
		tile("rollouts", "Stopped rollouts", troubled("Rollout")), tile("presets", "Troubled presets", troubled("Preset")), tile("reloads", "Stopped reloads", troubled("Reload")),
	)
}

// incidents stand in for the roots, until the pods of a large cluster have been read.
func (p *page) incidents() g.Node {
	return paged(p, listing{id: "incidents", title: "Open incidents, as the operator sees them", parameter: "incidents", size: rootsToAPage}, p.Operator.Incidents, p.incident)
}

func (p *page) incident(i incident.Incident) g.Node {
	return h.Article(h.ID("incident/"+i.ID), h.Class("card root"), h.H3(p.linked(i.Page(), words(i.Summary()))), h.P(words(i.Message)),
		h.Dl(fact("Affects", i.Whom()), fact("Changed", i.Changed), p.copyable("Fix", i.Fix), p.copyable("Run", i.Command)))
}

func (p *page) stuck() g.Node {
	l := listing{id: "stuck", title: "Stuck pods", parameter: "page", size: pageSize, empty: g.Text("No pod is stuck.")}
	return g.Group{paged(p, l, p.Stuck, p.group), g.If(p.Young > 0, h.P(h.Class("notice outdated"),
		g.Textf("Faults that are too new to count as stuck: %d. ", p.Young), h.Code(g.Text("podsteward why --stuck-for 0")), g.Text(" shows them.")))}
}

func (p *page) group(group triage.Group) g.Node {
	t, workload := group.Example(), group[0].Workload()
	object, pods, lasted := workload.Kind+"/"+workload.Name, "", ""
	if t.Pod != "" {
		pods = text.Count(len(group), "pod")
	}
	if since := group[0].Since; !since.IsZero() {
		lasted = "for " + p.age(since.Time)
	}
	next := fact("Next", t.Advice)
	if at := slices.IndexFunc(p.Roots, func(r *root.Root) bool { return r.Supersedes(t) }); at >= 0 {
		next = g.Group{h.Dt(g.Text("Next")), h.Dd(g.Text("Fix the root, on "), p.linked(p.addressOf(p.Roots[at]), words(p.Roots[at].Object)))}
	}
	return h.Details(h.Class("card"), h.ID("stuck/"+t.Namespace+"/"+object+"/"+string(t.Cause)),
		h.Summary(badge("failed", string(t.Cause)), span("", object), span("quiet", dotted(in(t.Namespace), pods, lasted)), span("line", text.Bound(t.Message, 200))),
		h.Dl(next, fact("Evidence", append([]string{t.Message}, t.Evidence...)...), logFact(t.Log),
			fact("Pods", group.Some(10, func(t *triage.Trouble) string { return t.Pod })),
			g.If(p.request != nil, g.Group{h.Dt(g.Text("Owners")), h.Dd(h.A(h.Href(graphOf(workload.APIVersion, workload.Kind, t.Namespace, workload.Name)), g.Text("Draw the graph")))})),
	)
}

func (p *page) history() g.Node {
	l := listing{id: "history", title: "History: repairs, reverts, removals and owner warnings", parameter: "history", size: pageSize, empty: g.Text("There have been none lately.")}
	return paged(p, l, p.Actions, func(a query.Action) g.Node {
		return h.Div(h.Class("card"), badge(map[bool]string{true: "outdated"}[a.Warning], a.Reason), span("", a.Kind+"/"+a.Name),
			span("quiet", dotted(in(a.Namespace), p.age(a.Last)+" ago")), span("line", a.Message))
	})
}
