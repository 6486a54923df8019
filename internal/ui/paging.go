package ui

import (
	"maps"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// pageSize keeps the page quick with thousands of problems.
const pageSize = 50

// A listing is one section of the overview, which has its own pages.
type listing struct {
	id, title string
	// parameter has the page's number in the address.
	parameter string
	size      int
	empty     g.Node
}

func paged[T any](p *page, l listing, items []T, show func(T) g.Node) g.Node {
	if len(items) == 0 {
		return g.If(l.empty != nil, h.Section(h.ID(l.id), h.H2(g.Text(l.title)), h.P(h.Class("empty"), l.empty)))
	}
	asked, _ := strconv.Atoi(p.request.URL.Query().Get(l.parameter))
	pages := (len(items) + l.size - 1) / l.size
	number := min(max(asked, 1), pages)
	turn := func(label string, to int) g.Node {
		query := maps.Clone(p.request.URL.Query())
		query.Set(l.parameter, strconv.Itoa(to))
		return g.If(to >= 1 && to <= pages, h.A(h.ID(l.id+"/"+label), h.Href("?"+query.Encode()+"#"+l.id), g.Text(label)))
	}
	return h.Section(h.ID(l.id), h.H2(g.Text(l.title)),
		g.If(asked > pages, h.P(h.Class("notice outdated"), g.Textf("There is no page %d, so this is the last.", asked))),
		g.Map(items[(number-1)*l.size:min(number*l.size, len(items))], show),
		g.If(pages > 1, h.Nav(h.Class("pager"), h.Aria("label", "Pages of "+l.title), turn("Previous", number-1), span("", "Page "+strconv.Itoa(number)+" of "+strconv.Itoa(pages)), turn("Next", number+1))),
	)
}

// worstFirst keeps the order otherwise.
func worstFirst[T any](items []T, bad func(T) bool) []T {
	var worst, rest []T
	for _, item := range items {
		if bad(item) {
			worst = append(worst, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(worst, rest...)
}
