package state

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Reach holds whether the API server reaches the webhooks. The self-test fills it, on the leader only.
type Reach struct {
	mu      sync.Mutex
	known   bool
	failure string
	changed func()
}

// Set takes the API server's error, or none.
func (r *Reach) Set(failure string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known && r.failure == failure {
		return
	}
	r.known, r.failure = true, failure
	if r.changed != nil {
		r.changed()
	}
}

// Failure returns what was set.
func (r *Reach) Failure() (failure string, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure, r.known
}

// Source asks for all presets after a change. It is for one controller.
func (r *Reach) Source(presets *Presets) source.Source {
	return source.Func(func(_ context.Context, queue Queue) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.changed = func() {
			for _, request := range Requests(presets.All()) {
				queue.Add(request)
			}
		}
		return nil
	})
}
