package state

import (
	"context"
	"maps"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/incident"
)

// Reports holds what the stuck pods of each namespace come to. The podwatch controller fills it, on the leader only.
type Reports struct {
	mu          sync.Mutex
	byNamespace map[string]incident.Report
	// awaited has the namespaces that this leader has yet to look at. It is nil until those are known.
	awaited sets.Set[string]
	changed func()
}

// NewReports returns one that knows nothing yet.
func NewReports() *Reports {
	return &Reports{byNamespace: map[string]incident.Report{}, changed: func() {}}
}

// Await takes the namespaces that have to be Set before it is known that nothing is wrong in them.
func (r *Reports) Await(namespaces []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awaited = sets.New(namespaces...)
	r.changed()
}

// Set replaces what is known of a namespace.
func (r *Reports) Set(namespace string, report incident.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(report.Unwell) == 0 {
		report = incident.Report{}
	}
	if r.awaited.Has(namespace) || !reflect.DeepEqual(r.byNamespace[namespace], report) {
		r.changed()
	}
	r.awaited.Delete(namespace)
	if r.byNamespace[namespace] = report; report.Unwell == nil {
		delete(r.byNamespace, namespace)
	}
}

// View returns what is known now.
func (r *Reports) View() incident.View {
	r.mu.Lock()
	defer r.mu.Unlock()
	awaited, started := r.awaited.Clone(), r.awaited != nil
	return incident.View{Reports: maps.Clone(r.byNamespace), Pending: func(namespace string) bool { return !started || awaited.Has(namespace) }}
}

// Source calls changed whenever View would say something new. It is for one controller.
func (r *Reports) Source(changed func(Queue)) source.Source {
	return source.Func(func(_ context.Context, queue Queue) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.changed = func() { changed(queue) }
		r.changed()
		return nil
	})
}
