// Package ui serves the overview as a read-only web page. It is rendered here, where html/template keeps other people's
// text text. The one script only fetches the page again.
package ui

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/discovery"

	"github.com/podsteward/podsteward/internal/query"
	"github.com/podsteward/podsteward/internal/query/owners"
	"github.com/podsteward/podsteward/internal/query/why"
)

//go:embed static *.html
var files embed.FS

var pages = template.Must(template.New("").Funcs(functions).ParseFS(files, "*.html"))

// Server reads the cluster only while a page is open.
type Server struct {
	// Question has the namespace that is shown at first.
	Question  why.Question
	Discovery discovery.ServerResourcesInterface
	KindOf    func(resource string) (schema.GroupVersionKind, error)

	mu   sync.Mutex
	last snapshot
}

type snapshot struct {
	namespace string
	overview  *query.Overview
	until     time.Time
}

const (
	readTimeout = 2 * time.Minute
	minPause    = 2 * time.Second
)

// Handler answers only to loopback names. Another site could otherwise read the page, by pointing its own name here.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", s.serve("overview.html", s.fillOverview))
	mux.HandleFunc("GET /owners", s.serve("owners.html", s.fillOwners))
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

func (s *Server) serve(name string, fill func(context.Context, *page) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		number, _ := strconv.ParseUint(query.Get("page"), 10, 16)
		p := &page{Now: s.Question.Clock.Now(), Namespace: s.Question.Namespace, Number: max(int(number), 1), Object: strings.TrimSpace(query.Get("object"))}
		if query.Has("namespace") {
			p.Namespace = strings.TrimSpace(query.Get("namespace"))
		}
		ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
		defer cancel()
		status := http.StatusOK
		if p.Namespace != "" && len(validation.IsDNS1123Label(p.Namespace)) > 0 {
			p.Err, status = errors.New(strconv.Quote(p.Namespace)+" is not the name of a namespace"), http.StatusBadRequest
		} else if err := fill(ctx, p); err != nil {
			p.Err, status = err, http.StatusBadGateway
		}
		var out bytes.Buffer
		if err := pages.ExecuteTemplate(&out, name, p); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = out.WriteTo(w)
	}
}

// fillOverview spends at most a quarter of the time on reading, however large the cluster and however many the tabs.
func (s *Server) fillOverview(ctx context.Context, p *page) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	clock := s.Question.Clock
	if started := clock.Now(); s.last.namespace != p.Namespace || started.After(s.last.until) {
		q := s.Question
		q.Namespace = p.Namespace
		taken, err := query.Status(ctx, q)
		if err != nil {
			return err
		}
		s.last = snapshot{p.Namespace, taken, clock.Now().Add(max(3*clock.Since(started), minPause))}
	}
	p.Overview, p.Problems, p.Warnings = s.last.overview, s.last.overview.Problems(), s.last.overview.Warnings
	return nil
}

func (s *Server) fillOwners(ctx context.Context, p *page) error {
	resource, name, named := strings.Cut(p.Object, "/")
	if p.Object == "" {
		return nil
	} else if !named || p.Namespace == "" {
		return errors.New("give a namespace, and an object such as deploy/web")
	}
	kind, err := s.KindOf(resource)
	if err != nil {
		return err
	}
	l, err := owners.Gather(ctx, owners.Source{Reader: s.Question.Reader, Discovery: s.Discovery, Namespace: p.Namespace})
	if err != nil {
		return err
	}
	subject, err := l.Find(kind, p.Namespace, name)
	if err == nil {
		p.Picture, p.Warnings = draw(l.Tree(ctx, subject).Node), l.Warnings
	}
	return err
}
