package ui

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func (p *page) reloads() g.Node {
	l := listing{id: "reloads", title: "Reloads", parameter: "reloads", size: pageSize,
		empty: g.Group{g.Text("No workload is restarted when its configuration changes. One opts in with "), h.Code(g.Text(v1.ReloadAnnotation)), g.Text(".")}}
	all := worstFirst(p.Reloads, func(r *v1.Reload) bool { return len(unmet(r)) > 0 })
	return paged(p, l, worstFirst(all, func(r *v1.Reload) bool { return r.Status.Root != nil }), p.reload)
}

func unmet(r *v1.Reload) []metav1.Condition {
	return slices.DeleteFunc(slices.Clone(r.Status.Conditions), func(c metav1.Condition) bool { return c.Status == metav1.ConditionTrue })
}

func (p *page) reload(r *v1.Reload) g.Node {
	workload, stale := r.Spec.Kind+"/"+r.Spec.Name, ""
	if r.Status.StalePods > 0 {
		stale = text.Count(int(r.Status.StalePods), "stale pod")
	}
	var changes []string
	for _, s := range r.Status.Sources {
		if s.ChangeTime != nil {
			changes = append(changes, dotted(s.Kind+"/"+s.Name, s.Entry, p.age(s.ChangeTime.Time)+" ago"))
		}
	}
	colour := map[bool]string{true: "failed", false: "outdated"}[r.Status.Root != nil]
	return h.Div(h.ID(incident.Anchor(r.Namespace, workload, incident.Reload)), h.Class("card"),
		g.If(len(unmet(r)) == 0 && meta.IsStatusConditionTrue(r.Status.Conditions, v1.ConditionUpToDate), badge("passed", "Current")),
		g.Map(unmet(r), func(c metav1.Condition) g.Node { return badge(colour, c.Reason) }),
		span("", workload), span("quiet", dotted(in(r.Namespace), text.Count(len(r.Status.Sources), "source"), stale)),
		g.Map(unmet(r), func(c metav1.Condition) g.Node { return span("line", c.Message) }),
		g.If(len(changes) > 0, h.Dl(fact("Changed", changes...), g.Iff(r.Status.Root != nil, func() g.Node { return p.copyable("Fix", r.Status.Root.Fix) }))),
	)
}
