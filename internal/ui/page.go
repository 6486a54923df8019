package ui

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query"
)

// A page is one answer of the server, or a report.
type page struct {
	// request is nil for a report, which has no links and no script.
	request   *http.Request
	namespace string
	// now is when what is shown was read.
	now time.Time
	// live means that it follows the cluster, and saved that this is a dump.
	live, saved bool
	// title and fields are set by a page that has its own.
	title  string
	fields g.Node

	state
	problems []query.Problem
}

func (p *page) scope() string { return cmp.Or(p.namespace, "all namespaces") }

func (p *page) age(t time.Time) string { return duration.HumanDuration(max(p.now.Sub(t), 0)) }

func head(title string, more ...g.Node) g.Node {
	return h.Head(h.Meta(h.Charset("utf-8")), h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")), h.TitleEl(words(title)), g.Group(more))
}

func (p *page) document(main g.Node) g.Node {
	refreshes := p.live && (!p.saved || p.Overview == nil)
	return h.Doctype(h.HTML(h.Lang("en"),
		head(cmp.Or(p.title, p.scope())+" · podsteward",
			h.Link(h.Rel("icon"), h.Href("/static/icon.svg")), h.Link(h.Rel("stylesheet"), h.Href("/static/style.css")), h.Script(h.Src("/static/live.js"), h.Defer()),
			g.If(refreshes && (p.Overview == nil || p.Partial), h.NoScript(h.Meta(g.Attr("http-equiv", "refresh"), h.Content("2")))),
		),
		h.Body(g.If(p.stale() != "", h.Class("stale")),
			h.A(h.Class("skip"), h.Href("#main"), g.Text("Skip to the content")),
			h.Header(
				h.A(h.Class("home"), h.Href(p.home()), g.Text("podsteward")),
				h.A(h.Href(link("/owners", "namespace", p.namespace)), g.Text("Owner graph")),
				h.Form(g.If(p.fields == nil, h.Action("/")), field("Namespace", "namespace", p.namespace, "all"), p.fields, h.Button(g.Text("Show"))),
				g.If(refreshes && !p.saved, h.Label(h.Input(h.Type("checkbox"), h.ID("live"), h.Checked()), g.Text(" Live"))),
			),
			g.If(p.live, p.freshness()),
			h.Main(h.ID("main"), h.TabIndex("-1"), g.If(refreshes, h.Data("refresh", "")), g.If(p.Overview == nil || p.Partial, h.Data("partial", "")),
				g.If(p.Overview != nil && !p.saved, h.Data("read", strconv.FormatInt(p.now.UnixMilli(), 10))), main),
		),
	))
}

func field(label, name, value, placeholder string) g.Node {
	return h.Label(g.Text(label+" "), h.Input(h.Name(name), h.Value(value), h.Placeholder(placeholder), h.AutoComplete("off"), h.AutoCapitalize("off"), h.SpellCheck("false")))
}

// freshness stays in view. The script keeps it current, even while the rest is paused.
func (p *page) freshness() g.Node {
	age := ""
	if p.Overview != nil && p.saved {
		age = "From the files, as of " + p.now.UTC().Format(time.DateTime) + " UTC."
	} else if p.Overview != nil {
		age = "Read at " + p.now.Format(time.TimeOnly) + "."
	}
	return h.Div(h.ID("freshness"), h.Span(h.Role("status"), h.Strong(h.ID("stale"), words(p.stale())), g.Text(" "), h.Span(h.ID("paused"))), g.Text(" "), h.Span(h.ID("age"), g.Text(age)))
}

// stale says why the page may be out of date, or is empty.
func (p *page) stale() string {
	switch {
	case p.err != nil && p.Overview != nil:
		return "Out of date: " + explain(p.err) + "."
	case p.err != nil:
		return "Nothing has been read: " + explain(p.err) + "."
	case p.overdue:
		return "Out of date: the cluster is being read again."
	}
	return ""
}

// explain has plain words for the usual errors.
func explain(err error) string {
	_, unreachable := errors.AsType[net.Error](err)
	switch {
	case apierrors.IsUnauthorized(err):
		return "the cluster does not take your credentials; log in again, and restart podsteward ui"
	case apierrors.IsForbidden(err):
		return "you may not list pods here; choose a namespace in which you may"
	case unreachable, apierrors.IsServiceUnavailable(err), apierrors.IsTimeout(err), apierrors.IsServerTimeout(err), apierrors.IsTooManyRequests(err):
		return errSilent.Error()
	}
	return text.Bound(err.Error(), 300)
}

func (p *page) nothingYet() g.Node {
	if p.err != nil {
		return g.Group{h.H1(g.Text("The cluster cannot be read")), h.P(g.Text("This page keeps trying.")), fold("error", "The error", h.Pre(words(p.err.Error())))}
	}
	return p.reading()
}

func (p *page) reading() g.Node {
	return h.Div(h.Class("verdict"), h.H1(g.Text("Reading "+p.scope()+"…")), span("quiet", p.progress))
}

// deadEnd says why there is nothing to show, and offers a way back.
func (p *page) deadEnd(message string) g.Node {
	return g.Group{h.H1(g.Text("Nothing to show")), h.P(h.Class("notice outdated"), h.Role("alert"), words(message)), p.back()}
}

func (p *page) back() g.Node {
	return h.P(h.A(h.ID("back"), h.Href(p.home()), g.Text("← Back to "+p.scope())))
}

func (p *page) home() string { return link("/", "namespace", p.namespace) }

// link takes names and values by turns.
func link(path string, query ...string) string {
	values := url.Values{}
	for pair := range slices.Chunk(query, 2) {
		values[pair[0]] = pair[1:]
	}
	return path + "?" + values.Encode()
}

// linked leaves out the link in a report.
func (p *page) linked(href string, content ...g.Node) g.Node {
	if p.request == nil {
		return g.Group(content)
	}
	return h.A(h.Href(href), g.Group(content))
}
