package state

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/reload"
)

// Restarts takes those that are due from the reload controller to repair, and what stands in their way back.
type Restarts struct {
	mu         sync.Mutex
	due        map[string][]*reload.Restart
	casualties map[string][]types.UID
	obstacles  map[types.UID]reload.Obstacle
	changed    func()
}

// NewRestarts returns one with none due.
func NewRestarts() *Restarts {
	return &Restarts{due: map[string][]*reload.Restart{}, casualties: map[string][]types.UID{}, obstacles: map[types.UID]reload.Obstacle{}, changed: func() {}}
}

// Set replaces those of a namespace, and the workloads at which reloads have halted there.
func (r *Restarts) Set(namespace string, due []*reload.Restart, casualties []types.UID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(due)+len(r.due[namespace]) == 0 && slices.Equal(casualties, r.casualties[namespace]) {
		return
	}
	if r.casualties[namespace] = casualties; len(casualties) == 0 {
		delete(r.casualties, namespace)
	}
	for _, was := range r.due[namespace] {
		if !slices.ContainsFunc(due, func(is *reload.Restart) bool { return is.Reload == was.Reload }) {
			delete(r.obstacles, was.Reload)
		}
	}
	if r.due[namespace] = due; len(due) == 0 {
		delete(r.due, namespace)
	}
	r.changed()
}

// All returns those that are due.
func (r *Restarts) All() []*reload.Restart {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(r.due))...)
}

// Casualties returns the workloads at which reloads have halted.
func (r *Restarts) Casualties() []types.UID {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(r.casualties))...)
}

// IsDue reports whether a restart has not been called off or overtaken.
func (r *Restarts) IsDue(namespace string, restart *reload.Restart) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.due[namespace], func(is *reload.Restart) bool { return is.Reload == restart.Reload && is.Revision == restart.Revision })
}

// Report takes repair's word on a restart.
func (r *Restarts) Report(restart *reload.Restart, obstacle reload.Obstacle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.obstacles[restart.Reload] = obstacle
}

// Obstacle returns the last that was reported for a Reload.
func (r *Restarts) Obstacle(uid types.UID) reload.Obstacle {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.obstacles[uid]
}

// Source calls changed after each Set that matters. It is for one controller.
func (r *Restarts) Source(changed func(Queue)) source.Source {
	return source.Func(func(_ context.Context, queue Queue) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.changed = func() { changed(queue) }
		return nil
	})
}
