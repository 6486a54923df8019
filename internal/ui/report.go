package ui

import (
	"io"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/query"
)

// Report is an answer of podsteward why.
type Report struct {
	// Title says what was asked, and Verdict what came of it.
	Title, Verdict string
	Now            time.Time
	Roots          []*root.Root
	Stuck          []triage.Group
	Warnings       []string
}

// Write makes one file of it, which needs nothing else and runs nothing.
func (r Report) Write(out io.Writer) error {
	style, err := files.ReadFile("static/style.css")
	if err != nil {
		return err
	}
	p := &page{now: r.Now, state: state{Overview: &query.Overview{Roots: r.Roots}}}
	return h.Doctype(h.HTML(h.Lang("en"),
		head(r.Title, h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content("default-src 'none'; style-src 'unsafe-inline'")), h.StyleEl(g.Raw(string(style)))),
		h.Body(h.Main(
			h.Div(h.Class("verdict"), h.H1(words(r.Title)), span("quiet", "as of "+r.Now.UTC().Format(time.DateTime)+" UTC")),
			h.P(words(r.Verdict)), warnings(r.Warnings),
			g.If(len(r.Roots) > 0, h.Section(h.H2(g.Text("Roots: what to fix")), g.Map(byHarm(r.Roots), func(one *root.Root) g.Node { return p.root(one, len(one.Affects)) }))),
			g.If(len(r.Stuck) > 0, h.Section(h.H2(g.Text("Stuck pods")), g.Map(r.Stuck, p.group))),
		)),
	)).Render(out)
}
