// Package reload decides which pods run with stale content of a ConfigMap or Secret, and whether to have them restarted.
// It is pure. The restart itself is a repair.
//
// Parse reads what a workload asks for. Next keeps the history of its content in a Reload's status, and judges the
// workloads of a namespace together, since a change that breaks one must not go on to the others.
package reload

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Request is what a workload's annotations ask for.
type Request struct {
	// Err says what is wrong with them. Nothing is then restarted.
	Err error

	all      bool
	listed   []kubepod.Source
	reloader reloader
	window   window
	// pause is the least time from a change to the restart.
	pause time.Duration
}

// IsAnnotation reports whether Parse may read one.
func IsAnnotation(key string) bool {
	return strings.HasPrefix(key, v1.ReloadAnnotation) || strings.Contains(key, kubepod.ReloaderDomain)
}

// Parse takes the annotations of a workload, and of its newest pod. It returns nil unless the workload has opted in.
func Parse(workload, pod map[string]string, asReloader bool) *Request {
	r := &Request{}
	switch value, has := workload[v1.ReloadAnnotation]; {
	case has && optsOut(value):
		return nil
	case has:
		r.Err = r.parseList(value)
	case asReloader && r.parseReloader(workload, pod):
	case pod[v1.ReloadAnnotation] != "" && !optsOut(pod[v1.ReloadAnnotation]):
		r.Err = fmt.Errorf("%s is on its pod template, and belongs in its own metadata.annotations", v1.ReloadAnnotation)
	default:
		return nil
	}
	if text, has := workload[v1.ReloadWindowAnnotation]; has {
		var err error
		if r.window, err = parseWindow(text); err != nil {
			r.Err = errors.Join(r.Err, fmt.Errorf("%s must be like Mon-Fri 22:00-06:00 Europe/Berlin: %w", v1.ReloadWindowAnnotation, err))
		}
	}
	return r
}

func optsOut(value string) bool { return strings.EqualFold(strings.TrimSpace(value), "false") }

var kinds = map[string]string{"configmap": kubepod.ConfigMap, "configmaps": kubepod.ConfigMap, "cm": kubepod.ConfigMap, "secret": kubepod.Secret, "secrets": kubepod.Secret}

func (r *Request) parseList(value string) error {
	entries := strings.Fields(strings.ReplaceAll(value, ",", " "))
	if r.all = len(entries) == 1 && strings.EqualFold(entries[0], "true"); r.all {
		return nil
	}
	if len(entries) == 0 {
		entries = []string{value}
	}
	for _, entry := range entries {
		kind, name, _ := strings.Cut(entry, "/")
		if kind = kinds[strings.ToLower(kind)]; kind == "" || len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf(`%s must be "true", or a list such as configmap/a,secret/b; it has %.80q`, v1.ReloadAnnotation, entry)
		}
		r.listed = append(r.listed, kubepod.Source{Kind: kind, Name: name})
	}
	return nil
}

// A Part is a source, or one key of it.
type Part struct {
	kubepod.Source
	Key string
}

func (p Part) String() string {
	if p.Key == "" {
		return p.Source.String()
	}
	return "the key " + p.Key + " of " + p.Source.String()
}

func partOf(s v1.ReloadSource) Part { return Part{kubepod.Source{Kind: s.Kind, Name: s.Name}, s.Entry} }

// parts returns what the workload may be restarted for. Names gives those of a kind that the namespace has.
func (r *Request) parts(uses []kubepod.Use, names func(kind string) []string) (parts []Part) {
	parts = r.reloader.parts(uses, names)
	for _, use := range uses {
		if use.Read && (r.all || slices.Contains(r.listed, use.Source)) {
			parts = append(parts, Part{use.Source, use.Key})
		}
	}
	for _, source := range r.listed {
		// The app may ask the API server for it.
		if !slices.ContainsFunc(parts, func(p Part) bool { return p.Source == source }) {
			parts = append(parts, Part{Source: source})
		}
	}
	slices.SortFunc(parts, func(a, b Part) int {
		return slices.Compare([]string{a.Kind, a.Name, a.Key}, []string{b.Kind, b.Name, b.Key})
	})
	var kept []Part
	for _, p := range slices.Compact(parts) {
		if len(kept) == 0 || kept[len(kept)-1] != (Part{Source: p.Source}) {
			kept = append(kept, p)
		}
	}
	return kept
}
