// Package ui shows the overview as a read-only web page, and the answer of podsteward why as a file. Both are rendered
// here, from nodes that escape all text. The one script fetches the page again, and copies fixes.
package ui

import (
	"bytes"
	"context"
	"embed"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	g "maragu.dev/gomponents"

	"github.com/podsteward/podsteward/internal/query/owners"
	"github.com/podsteward/podsteward/internal/query/why"
)

//go:embed static
var files embed.FS

// Server reads the cluster only while a page is open.
type Server struct {
	// Question has the namespace that is shown at first.
	Question why.Question
	// Tree takes TYPE/NAME, as podsteward owners tree does.
	Tree func(ctx context.Context, namespace, object string) (owners.Tree, error)

	readings readings
}

// Handler answers only to loopback names. Another site could otherwise read the page, by pointing its own name here.
// Reading goes on between requests, until the context ends.
func (s *Server) Handler(ctx context.Context) http.Handler {
	s.readings = readings{question: s.Question, lifetime: ctx, byNamespace: map[string]*reading{}}
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", s.live((*page).overview))
	mux.HandleFunc("GET /roots/{cause}/{in}/{kind}/{name}", s.live((*page).oneRoot))
	mux.HandleFunc("GET /presets/{in}/{name}", s.live((*page).onePreset))
	mux.HandleFunc("GET /owners", s.serve(s.owners))
	mux.HandleFunc("GET /", s.serve(func(p *page) (int, g.Node) { return http.StatusNotFound, p.deadEnd("There is no such page.") }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = r.Host
		}
		if !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower(host)) {
			http.Error(w, "podsteward ui answers only as 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func (s *Server) serve(content func(*page) (status int, main g.Node)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := &page{request: r, namespace: s.Question.Namespace, now: s.Question.Clock.Now(), saved: s.Question.Saved()}
		if query := r.URL.Query(); query.Has("namespace") {
			p.namespace = strings.TrimSpace(query.Get("namespace"))
		}
		var main g.Node
		status := http.StatusBadRequest
		if typed := p.namespace; typed != "" && len(validation.IsDNS1123Label(typed)) > 0 {
			p.namespace = s.Question.Namespace
			main = p.deadEnd(strconv.Quote(typed) + " is not the name of a namespace, which has only lower-case letters, digits and dashes.")
		} else {
			status, main = content(p)
		}
		var out bytes.Buffer
		// A buffer takes all.
		_ = p.document(main).Render(&out)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = out.WriteTo(w)
	}
}

// patience is how long a request waits for the cluster. After that it gets what is known, and the page asks again.
const patience = time.Second

// live serves a page that follows the cluster.
func (s *Server) live(content func(*page) g.Node) http.HandlerFunc {
	return s.serve(func(p *page) (int, g.Node) {
		ctx, cancel := context.WithTimeout(p.request.Context(), patience)
		defer cancel()
		p.state, p.live = s.readings.get(ctx, p.namespace), true
		if p.err != nil && p.Overview != nil && p.Partial {
			// The rest is not coming.
			p.Overview = nil
		}
		if p.Overview == nil && apierrors.IsNotFound(p.err) {
			missing := p.namespace
			p.state, p.namespace = state{}, ""
			return http.StatusNotFound, p.deadEnd("There is no namespace " + missing + ".")
		} else if p.Overview == nil {
			return http.StatusOK, p.nothingYet()
		}
		p.problems, p.now = p.Problems(), p.Now
		return http.StatusOK, content(p)
	})
}
