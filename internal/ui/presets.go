package ui

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/presets"
)

// fewPods is the most that the overview names for a preset. Its own page has all.
const fewPods = 100

func (p *page) presets() g.Node {
	l := listing{id: "presets", title: "Presets", parameter: "presets", size: pageSize, empty: g.Text("There are no presets.")}
	all := worstFirst(p.Presets, func(preset *presets.Preset) bool { return len(preset.NotCurrent) > 0 || preset.Rollout != nil })
	all = worstFirst(all, func(preset *presets.Preset) bool {
		return preset.RepairHalted+preset.BreaksPods != "" || preset.State != v1.ReasonActive
	})
	return paged(p, l, all, func(preset *presets.Preset) g.Node { return p.preset(preset, false) })
}

func (p *page) onePreset() g.Node {
	namespace, name := strings.TrimPrefix(p.request.PathValue("in"), incident.NoNamespace), p.request.PathValue("name")
	at := slices.IndexFunc(p.Presets, func(preset *presets.Preset) bool { return preset.Namespace == namespace && preset.Name == name })
	switch {
	case p.Partial:
		return p.reading()
	case at < 0:
		return p.deadEnd("No preset " + name + " covers " + p.scope() + ".")
	}
	p.title = p.Presets[at].Kind + "/" + name
	return g.Group{h.H1(words(p.title)), p.back(), p.preset(p.Presets[at], true)}
}

func (p *page) preset(preset *presets.Preset, whole bool) g.Node {
	id, pods := incident.Anchor(preset.Namespace, preset.Kind+"/"+preset.Name, incident.Preset), preset.NotCurrent
	summary := text.Count(len(pods), "pod") + " without it as it is now, by workload"
	var list g.Node
	switch {
	case whole:
		list = byWorkload(pods)
	case len(pods) > fewPods:
		list = h.A(h.Href(link("/presets/"+cmp.Or(preset.Namespace, incident.NoNamespace)+"/"+url.PathEscape(preset.Name), "namespace", p.namespace)), g.Text(summary))
	case len(pods) > 0:
		list = fold(id+"/pods", summary, byWorkload(pods))
	}
	return h.Div(h.ID(id), h.Class("card"),
		h.Div(h.Class("row"),
			h.Div(g.If(preset.State != v1.ReasonActive, badge("outdated", preset.State)), span("", preset.Kind+"/"+preset.Name), span("quiet", in(preset.Namespace)),
				g.If(preset.RepairHalted != "", span("line failed", "Repair has halted: "+preset.RepairHalted)),
				g.If(preset.BreaksPods != "", span("line failed", "It breaks pods: "+preset.BreaksPods))),
			coverage(preset.Pods),
		),
		g.Iff(preset.Rollout != nil, func() g.Node { return p.stages(preset.Rollout) }),
		list,
	)
}

func (p *page) stages(r *presets.Rollout) g.Node {
	var stages g.Group
	for i, percent := range r.Stages {
		colour, state := "quiet", "to come"
		switch stage := int(r.Stage) - 1; {
		case i < stage:
			colour, state = "passed", "passed"
		case i == stage:
			colour, state = class(r.Phase), class(r.Phase)
		}
		stages = append(stages, h.Li(h.Class("figure "+colour), g.Textf("%d%% %s", percent, state)))
	}
	return g.Group{
		h.Ol(h.Class("stages"), h.Aria("label", "Stages"), stages), span("line", r.Message),
		g.Iff(r.Root != nil, func() g.Node { return h.Dl(fact("Evidence", r.Root.Evidence...), p.copyable("Fix", r.Root.Fix)) }),
	}
}

// byWorkload has the workloads with the most pods first.
func byWorkload(pods []presets.Pod) g.Node {
	groups := map[string][]presets.Pod{}
	for _, pod := range pods {
		key := pod.Workload + " in " + pod.Namespace
		groups[key] = append(groups[key], pod)
	}
	keys := slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(a, b)) })
	return h.Ul(h.Class("workloads"), g.Map(keys, func(key string) g.Node {
		names, conflicts := map[string][]string{}, []string{}
		for _, pod := range groups[key] {
			names[string(pod.State)], conflicts = append(names[string(pod.State)], pod.Name), append(conflicts, pod.Conflicts...)
		}
		return h.Li(h.B(words(key)), h.Dl(g.Map(slices.Sorted(maps.Keys(names)), func(state string) g.Node {
			return fact(fmt.Sprint(len(names[state]), " ", class(state)), strings.Join(slices.Sorted(slices.Values(names[state])), ", "))
		}), fact("Conflicts", slices.Compact(slices.Sorted(slices.Values(conflicts)))...)))
	}))
}

func coverage(n v1.PodCounts) g.Node {
	const width, least = 200, 3
	parts := []struct {
		state string
		count int32
	}{{"current", n.Current}, {"waiting", n.Waiting}, {"missed", n.Missed}, {"outdated", n.Outdated}, {"conflicting", n.Conflicting}}
	total, x := int(n.Current+n.Waiting+n.Missed+n.Outdated+n.Conflicting), 0
	var bars, labels g.Group
	for _, part := range parts {
		if part.count > 0 {
			// One pod in thousands must still show.
			share := least + (width-least*len(parts))*int(part.count)/total
			bars, labels = append(bars, rect(part.state, x, 0, share, 12)), append(labels, span("figure "+part.state, fmt.Sprint(part.count, " ", part.state)))
			x += share
		}
	}
	if total == 0 {
		return h.Div(h.Class("coverage"), span("quiet", "No pods"))
	}
	return h.Div(h.Class("coverage"), strip(x, 12, bars), h.Span(h.Class("line"), labels))
}
