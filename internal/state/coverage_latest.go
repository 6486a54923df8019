package state

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/preset"
)

// Behind returns the missed and outdated pods from the latest census of each preset in force. It is complete once each
// of those has had a census as it is now.
func (t *Coverage) Behind() (behind []Entry, complete bool) {
	presets := t.catalog.All()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range presets {
		last := t.last[p.Key()]
		if last == nil || last.preset != p {
			return nil, false
		}
		for _, entry := range last.census.Notable {
			if entry.State == preset.Missed || entry.State == preset.Outdated {
				behind = append(behind, entry)
			}
		}
	}
	return behind, true
}

// Taken wakes a controller soon after each census. The controller does not start before the presets and pods are known.
func (t *Coverage) Taken(request reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		t.subscribe(func(_, _ *round) { queue.AddAfter(request, Debounce) })
		if err := t.catalog.WaitForSync(ctx); err != nil {
			return err
		}
		return t.pods.WaitForSync(ctx)
	})
}

func (t *Coverage) subscribe(notify func(before, after *round)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.subscribers = append(t.subscribers, notify)
}

// remember keeps a round as a preset's last. It takes nil for a preset that is gone.
func (t *Coverage) remember(key types.NamespacedName, r *round) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.last[key]
	if t.last[key] = r; r == nil {
		delete(t.last, key)
	}
	for _, notify := range t.subscribers {
		notify(before, r)
	}
}

// Forget drops what is remembered for a preset that is gone or no longer in force.
func (t *Coverage) Forget(key types.NamespacedName) { t.remember(key, nil) }
