package ui

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// words are other people's, and may have characters that turn the text around them.
func words(s string) g.Node { return g.Text(text.Printable(s)) }

// span is nothing without words.
func span(class, s string) g.Node {
	return g.If(s != "", g.Group{h.Span(g.If(class != "", h.Class(class)), words(s)), g.Text(" ")})
}

func badge(class, s string) g.Node {
	return g.Group{h.B(h.Class("badge "+class), words(s)), g.Text(" ")}
}

// class is a state in lower case.
func class[S ~string](state S) string { return strings.ToLower(string(state)) }

// fold has an ID, by which it stays open when the page is refreshed.
func fold(id, summary string, content ...g.Node) g.Node {
	return h.Details(h.ID(id), h.Summary(words(summary)), g.Group(content))
}

// fact is a row of a description list, or nothing if it has no words.
func fact(name string, lines ...string) g.Node {
	return g.If(strings.Join(lines, "") != "", g.Group{h.Dt(g.Text(name)), h.Dd(g.Map(lines, func(line string) g.Node { return span("line", line) }))})
}

func logFact(lines []string) g.Node {
	return g.If(len(lines) > 0, g.Group{h.Dt(g.Text("Log")), h.Dd(h.Pre(g.Map(lines, func(line string) g.Node { return g.Group{words(line), g.Text("\n")} })))})
}

// copyable is a fact with a button that copies it.
func (p *page) copyable(name, content string) g.Node {
	button := h.Button(h.Type("button"), h.Class("copy"), h.Aria("label", "Copy: "+name), g.Text("Copy"))
	return g.If(content != "", g.Group{h.Dt(g.Text(name)), h.Dd(h.Class("copyable"), h.Code(words(content)), g.If(p.request != nil, button))})
}

func in(namespace string) string {
	if namespace == "" {
		return ""
	}
	return "in " + namespace
}

// dotted joins those that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func number(name string, n int) g.Node { return g.Attr(name, strconv.Itoa(n)) }

// rect is a part of a chart. Its colour comes from its class.
func rect(class string, x, y, width, height int, more ...g.Node) g.Node {
	return g.El("rect", h.Class(class), number("x", x), number("y", y), number("width", width), number("height", height), g.Group(more))
}

// strip is a chart that stretches to its place. Words beside it say the same.
func strip(width, height int, parts ...g.Node) g.Node {
	return h.SVG(h.Class("strip"), g.Attr("viewBox", "0 0 "+strconv.Itoa(width)+" "+strconv.Itoa(height)), number("height", height),
		g.Attr("preserveAspectRatio", "none"), h.Aria("hidden", "true"), g.Group(parts))
}

func warnings(all []string) g.Node {
	return g.Map(all, func(warning string) g.Node { return h.P(h.Class("notice outdated"), words(warning)) })
}
