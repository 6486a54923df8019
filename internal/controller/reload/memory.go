package reload

import (
	"cmp"
	"context"
	"errors"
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
	summaries map[kubepod.Source]remembered
	// byPattern means that a source which nobody has named may matter.
	byPattern bool
}

type remembered struct {
	*reload.Summary
	// watched is the version that the watch had, which may be behind the one that was read.
	watched string
}

func newMemory() *memory {
	return &memory{uses: map[uint64][]kubepod.Use{}, summaries: map[kubepod.Source]remembered{}}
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
			uses = kubepod.Uses(&whole.Spec)
		}
		if p.learnt.uses[pod.Digest] = uses; !seen[pod.Digest] {
			all, seen[pod.Digest] = append(all, uses...), true
		}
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
	summaries := reload.Summaries{}
	for source, keys := range needs {
		if !p.Contents.MayRead(p.namespace, source.Kind) {
			continue
		}
		last := cmp.Or(p.known, p.learnt).summaries[source]
		version, watched := p.Sources.Version(p.namespace, source)
		if !watched || last.Summary == nil || last.watched != version || !last.Covers(keys) {
			var err error
			if last.Summary, err = p.Contents.Summarize(ctx, hasher, p.namespace, source, keys); err != nil {
				return nil, err
			}
		}
		if !watched || last.Summary == nil {
			p.RequeueAfter(lookAgain)
		}
		p.learnt.summaries[source], summaries[source] = remembered{last.Summary, version}, last.Summary
	}
	p.remember(p.namespace, p.learnt)
	// A change that came before this was remembered has not asked for another pass.
	for source, last := range p.learnt.summaries {
		if version, _ := p.Sources.Version(p.namespace, source); version != last.watched {
			p.RequeueAfter(time.Millisecond)
		}
	}
	return summaries, nil
}
