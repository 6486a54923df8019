package state

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

// Debounce gathers the pod changes of a rollout into few reconciles.
const Debounce = time.Second

// Coverage holds the latest count of each preset's pods. The coverage controller fills it, on the leader only.
type Coverage struct {
	presets *Presets
	pods    *Pods

	mu sync.Mutex
	// The results are not changed any more.
	results     map[types.NamespacedName]*coverage.Result
	subscribers []func(key types.NamespacedName, before, after *coverage.Result)
}

// NewCoverage returns an empty Coverage.
func NewCoverage(presets *Presets, pods *Pods) *Coverage {
	return &Coverage{presets: presets, pods: pods, results: map[types.NamespacedName]*coverage.Result{}}
}

// Set keeps a preset's result. It takes nil for a preset that is gone or not in force.
func (c *Coverage) Set(key types.NamespacedName, result *coverage.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.results[key]
	c.results[key] = result
	if result == nil {
		delete(c.results, key)
	}
	for _, notify := range c.subscribers {
		notify(key, before, result)
	}
}

func (c *Coverage) latest(p *preset.Preset) *coverage.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.results[p.Key()]
}

// Of returns the result for a preset as it is now, or nil if that has yet to be counted.
func (c *Coverage) Of(p *preset.Preset) *coverage.Result {
	if result := c.latest(p); result != nil && result.Preset == p {
		return result
	}
	return nil
}

// OutOfDate returns the missed and outdated pods. It is complete once each preset has been counted as it is now.
func (c *Coverage) OutOfDate() (pods []coverage.Pod, complete bool) {
	for _, p := range c.presets.All() {
		result := c.Of(p)
		if result == nil {
			return nil, false
		}
		for _, pod := range result.Pods {
			if pod.OutOfDate() {
				pods = append(pods, pod)
			}
		}
	}
	return pods, true
}

// MissedIn returns the presets that each pod of a namespace missed. That is not known before each has been counted.
func (c *Coverage) MissedIn(namespace string) (missed map[types.UID][]preset.Verdict, known bool) {
	missed = map[types.UID][]preset.Verdict{}
	for _, p := range c.presets.Near(namespace) {
		result := c.latest(p)
		if result == nil {
			return nil, false
		}
		for _, pod := range result.Pods {
			if pod.State == preset.Missed && pod.Namespace == namespace {
				missed[pod.UID] = append(missed[pod.UID], pod.Verdict)
			}
		}
	}
	return missed, true
}

// Counted calls counted with each preset that has been counted or dropped.
func (c *Coverage) Counted(counted func(queue Queue, key types.NamespacedName)) source.Source {
	return c.source(func(queue Queue, key types.NamespacedName, _, _ *coverage.Result) { counted(queue, key) })
}

// MissedChanged calls changed with each namespace in which a pod is found to have missed a preset, or no longer is.
func (c *Coverage) MissedChanged(changed func(queue Queue, namespace string)) source.Source {
	return c.source(func(queue Queue, _ types.NamespacedName, before, after *coverage.Result) {
		if was, is := missed(before), missed(after); !maps.Equal(was, is) {
			maps.Copy(is, was)
			for _, namespace := range is {
				changed(queue, namespace)
			}
		}
	})
}

// missed returns the namespace of each such pod. The result may be nil.
func missed(result *coverage.Result) map[types.UID]string {
	missed := map[types.UID]string{}
	for _, pod := range ptr.Deref(result, coverage.Result{}).Pods {
		if pod.State == preset.Missed {
			missed[pod.UID] = pod.Namespace
		}
	}
	return missed
}

// source keeps its controller from starting before the presets and pods are known.
func (c *Coverage) source(notify func(queue Queue, key types.NamespacedName, before, after *coverage.Result)) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		c.mu.Lock()
		c.subscribers = append(c.subscribers, func(key types.NamespacedName, before, after *coverage.Result) { notify(queue, key, before, after) })
		c.mu.Unlock()
		return errors.Join(c.presets.WaitForSync(ctx), c.pods.WaitForSync(ctx))
	})
}
