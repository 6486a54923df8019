package state

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/preset"
)

// MissedIn returns the presets that each pod of a namespace missed, by their latest censuses. That is not known before
// each of them has had one.
func (t *Coverage) MissedIn(namespace string) (missed map[types.UID][]preset.Verdict, known bool) {
	presets := t.catalog.Near(namespace)
	missed = map[types.UID][]preset.Verdict{}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range presets {
		last := t.last[p.Key()]
		if last == nil {
			return nil, false
		}
		for _, entry := range last.census.Notable {
			if entry.State == preset.Missed && entry.Pod.Namespace == namespace {
				missed[entry.Pod.UID] = append(missed[entry.Pod.UID], entry.Verdict)
			}
		}
	}
	return missed, true
}

// MissedChanged calls changed with each namespace in which a pod is found to have missed a preset, or no longer is.
// The controller does not start before the presets are known.
func (t *Coverage) MissedChanged(changed func(queue Queue, namespace string)) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		t.subscribe(func(before, after *round) {
			was, is := before.missed(), after.missed()
			if !maps.Equal(was, is) {
				maps.Copy(is, was)
				for _, namespace := range is {
					changed(queue, namespace)
				}
			}
		})
		return t.catalog.WaitForSync(ctx)
	})
}

// missed returns the namespace of each such pod. The round may be nil.
func (r *round) missed() map[types.UID]string {
	missed := map[types.UID]string{}
	if r != nil {
		for _, entry := range r.census.Notable {
			if entry.State == preset.Missed {
				missed[entry.Pod.UID] = entry.Pod.Namespace
			}
		}
	}
	return missed
}
