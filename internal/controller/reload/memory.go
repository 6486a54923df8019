package reload

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/reload"
)

// memory spares the requests for what has not changed in a namespace.
type memory struct {
	// uses goes by the digest of a pod's spec.
	uses      map[uint64][]kubepod.Use
	summaries reload.Summaries
	// byPattern means that a source which nobody has named may matter.
	byPattern bool
}

func newMemory() *memory {
	return &memory{uses: map[uint64][]kubepod.Use{}}
}

func (m *memory) bearsOn(source kubepod.Source) bool {
	_, known := m.summaries[source]
	return known || m.byPattern
}

func (c *Controller) memoryOf(namespace string) *memory {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.memories[namespace]
}

func (c *Controller) remember(namespace string, m *memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.memories[namespace] = m; m == nil {
		delete(c.memories, namespace)
	}
}

// usesOf goes by the pods and not by a template, so it has what presets and other webhooks have added.
func (p *pass) usesOf(ctx context.Context, pods []*kubepod.Pod) (all []kubepod.Use, err error) {
	seen := map[uint64]bool{}
	for _, pod := range pods {
		uses, known := p.learnt.uses[pod.Digest]
		if !known {
			uses, known = cmp.Or(p.known, p.learnt).uses[pod.Digest]
		}
		if !known {
			whole, err := workloads.GetPod(ctx, p.Contents.Live, pod)
			if errors.Is(err, owner.ErrGone) {
				return nil, errLagging
			} else if err != nil {
				return nil, err
			}
			uses = slices.Clip(kubepod.Uses(&whole.Spec))
		}
		switch p.learnt.uses[pod.Digest] = uses; {
		case len(all) == 0:
			// Most workloads have one spec, and need no copy.
			all = uses
		case !seen[pod.Digest]:
			all = append(all, uses...)
		}
		seen[pod.Digest] = true
	}
	return all, nil
}

// summarize reads the sources that have changed, and stores what the pass has learnt.
func (p *pass) summarize(ctx context.Context, hasher reload.Hasher, all []*reload.Workload) (reload.Summaries, error) {
	needs, listed := reload.Needs{}, true
	for _, w := range all {
		w.Plan(needs, func(kind string) []string {
			if !p.Contents.MayRead(p.namespace, kind) {
				return nil
			}
			names, known := p.Sources.Names(p.namespace, kind)
			p.learnt.byPattern, listed = true, listed && known
			return names
		})
	}
	if !listed {
		// The history of what a pattern matches would be lost.
		return nil, errLagging
	}
	summaries := make(reload.Summaries, len(needs))
	for source, keys := range needs {
		if !p.Contents.MayRead(p.namespace, source.Kind) {
			continue
		}
		last := cmp.Or(p.known, p.learnt).summaries[source]
		version, watched := p.Sources.Version(p.namespace, source)
		if !watched || last == nil || last.Watched != version || !last.Covers(keys) {
			var err error
			if last, err = p.Contents.Summarize(ctx, hasher, p.namespace, source, keys); err != nil {
				return nil, err
			} else if last != nil {
				last.Watched = version
			}
		}
		if summaries[source] = last; !watched || last == nil {
			p.RequeueAfter(lookAgain)
		}
	}
	p.learnt.summaries = summaries
	p.remember(p.namespace, p.learnt)
	// A change that came before this was remembered has not asked for another pass.
	for source, last := range summaries {
		if version, _ := p.Sources.Version(p.namespace, source); last != nil && version != last.Watched {
			p.RequeueAfter(time.Millisecond)
		}
	}
	return summaries, nil
}
