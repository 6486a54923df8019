package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func (p *page) checks() g.Node {
	l := listing{id: "checks", title: "Checks", parameter: "checks", size: pageSize,
		empty: g.Group{g.Text("There are no checks. A SyntheticCheck with "), h.Code(g.Text("probe: {dns: {}}")), g.Text(" is a start.")}}
	return paged(p, l, worstFirst(p.Checks, check.Summary.Troubled), p.check)
}

func (p *page) check(c check.Summary) g.Node {
	id, schedule := incident.Anchor(c.Namespace, check.Kind.Kind+"/"+c.Name, incident.Check), c.Schedule
	if c.Suspended {
		schedule = "suspended"
	}
	health := map[metav1.ConditionStatus]g.Node{metav1.ConditionFalse: badge("failed", "Failing"), metav1.ConditionTrue: badge("passed", "Healthy")}[c.Healthy]
	if health == nil && !c.Stale {
		health = badge("quiet", "Pending")
	}
	var notes g.Group
	if c.Healthy == metav1.ConditionFalse {
		notes = append(notes, span("line", c.Reason+": "+c.Message))
	}
	if fault := c.RunnerFault; fault != nil {
		notes = append(notes, span("line", "Its runner has "+fault.Reason+": "+fault.Message))
	}
	if silence := c.Silence; silence != nil {
		notes = append(notes, span("line quiet", dotted("Silenced until "+silence.Until.UTC().Format(time.RFC3339), silence.Reason)))
	}
	return h.Div(h.ID(id), h.Class("card"),
		h.Div(h.Class("row"),
			h.Div(health, g.If(c.Stale, badge("outdated", "Stale")), span("", c.Name), span("quiet", dotted(in(c.Namespace), schedule, map[bool]string{true: "running"}[c.Running])), notes, uptime(c.Uptime)),
			h.Div(h.Class("chart"), runStrip(c.Runs)),
		),
		g.Map(c.Roots, p.storedRoot),
		g.If(len(c.Runs) > 0, fold(id+"/runs", "Its last "+strings.TrimPrefix(text.Count(len(c.Runs), "run"), "1 "), h.Ol(h.Class("runs"), g.Map(c.Runs, func(run v1.CheckRun) g.Node { return p.run(id, run) })))),
	)
}

// storedRoot is one that a status has.
func (p *page) storedRoot(r v1.Root) g.Node {
	return h.Dl(fact("Root", check.DescribeRoot(r)), fact("Changed", r.Changed), fact("Evidence", r.Evidence...), p.copyable("Fix", r.Fix))
}

func uptime(u check.UptimeSummary) g.Node {
	figure := func(percent, period string) g.Node {
		return g.If(percent != "", span("figure", percent+"% in a "+period))
	}
	return g.If(u != check.UptimeSummary{}, h.Span(h.Class("line quiet"), g.Text("Up "), figure(u.Day, "day"), figure(u.Week, "week"), figure(u.Month, "month")))
}

func (p *page) run(id string, run v1.CheckRun) g.Node {
	var timings g.Group
	for _, phase := range []struct {
		name string
		took metav1.Duration
	}{{"DNS", run.Timings.DNS}, {"connecting", run.Timings.Connect}, {"TLS", run.Timings.TLS}, {"first byte", run.Timings.FirstByte}} {
		timings = append(timings, g.If(phase.took.Duration > 0, span("figure quiet", phase.name+" "+brief(phase.took.Duration))))
	}
	return h.Li(h.ID(fmt.Sprint(id, "/", run.Number)), badge(class(run.Result), string(run.Result)),
		span("figure", fmt.Sprint("Run ", run.Number)), span("figure quiet", p.age(run.StartTime.Time)+" ago"), span("figure quiet", "took "+brief(run.Duration.Duration)), timings,
		g.If(run.Result != v1.RunPassed, h.Dl(fact("Reason", run.Reason), fact("Errors", run.Errors...), fact("Next", run.Advice), logFact(run.Log))))
}

func brief(d time.Duration) string {
	if d >= time.Second {
		return text.Duration(d.Round(100 * time.Millisecond))
	}
	return text.Duration(d.Round(10 * time.Microsecond))
}

// runStrip plots the durations above the results, the newest on the right.
func runStrip(runs []v1.CheckRun) g.Node {
	const runWidth, plotHeight = 20, 28
	if len(runs) == 0 {
		return span("quiet", "No runs yet")
	}
	longest := slices.MaxFunc(runs, func(a, b v1.CheckRun) int { return cmp.Compare(a.Duration.Duration, b.Duration.Duration) }).Duration.Duration
	var bars g.Group
	for i, run := range runs {
		x, height := (v1.MaxCheckRuns-1-i)*runWidth, max(int(plotHeight*run.Duration.Duration/max(longest, 1)), 1)
		mark := map[v1.RunResult]string{v1.RunPassed: "✓", v1.RunFailed: "✕", v1.RunInterrupted: "–"}[run.Result]
		bars = append(bars, rect("plot", x+5, plotHeight-height, 8, height), rect(class(run.Result), x, 31, 18, 16, number("rx", 3)),
			g.El("text", h.Class("mark"), number("x", x+9), number("y", 43), g.Text(mark)))
	}
	return g.Group{h.SVG(number("width", v1.MaxCheckRuns*runWidth), number("height", 48), h.Aria("hidden", "true"), bars), span("figure quiet", "max "+brief(longest))}
}
