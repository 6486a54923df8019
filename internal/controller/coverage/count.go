package coverage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

// maxFetches keeps one count short when it meets thousands of new templates.
const maxFetches = 100

type verdicts map[coverage.Key]preset.Verdict

// count is one pass over the cached pods for one preset.
type count struct {
	*Controller
	result          *coverage.Result
	earlier, judged verdicts
	// fetches counts the pods that claim to be current apart, so that those do not hold up the others.
	fetches map[bool]int
	// hinted has the keys that were counted by their stamp for now. The next count goes on from there.
	hinted verdicts
}

func (n *count) run(ctx context.Context) error {
	namespaces := []string{n.result.Preset.Key().Namespace}
	if n.result.Preset.ID.IsCluster() {
		namespaces = n.Pods.Namespaces()
	}
	for _, namespace := range namespaces {
		if err := n.addNamespace(ctx, namespace); err != nil {
			return err
		}
	}
	for i, pod := range n.result.Pods {
		if len(pod.Conflicts) > 0 {
			n.result.Pods[i].Workload = n.Presets.Owners.Of(ctx, &pod.ObjectMeta).WorkloadName(&pod.ObjectMeta)
		}
	}
	return nil
}

func (n *count) addNamespace(ctx context.Context, namespace string) error {
	p := n.result.Preset
	presets, labels, err := n.Presets.Covering(ctx, namespace)
	if err != nil || !slices.Contains(presets, p) {
		return client.IgnoreNotFound(err)
	}
	var lastLabels map[string]string
	var matched []*preset.Preset
	for _, pod := range n.Pods.In(namespace) {
		own := preset.SelectedBy(&pod.ObjectMeta)
		if !pod.Active() || !p.MatchesLabels(own) {
			continue
		}
		// The pods of one preset tend to have the same labels, and there may be a thousand presets to try.
		if matched == nil || !maps.Equal(own, lastLabels) {
			lastLabels, matched = own, matching(pod, presets)
		}
		around := n.surroundings(ctx, pod, matched, labels)
		if p.Selects(&pod.ObjectMeta, around) {
			if err := n.addPod(ctx, pod, matched, presets, around); err != nil {
				return err
			}
		} else if unknown := p.UnknownOwner(&pod.ObjectMeta, around); unknown != nil && !errors.Is(unknown, owner.ErrGone) {
			// The greatest one, so that the status does not change with the order of the cache.
			n.result.UnknownOwner = max(n.result.UnknownOwner, fmt.Sprintf("in %s, %v", namespace, unknown))
		}
	}
	return nil
}

// addPod fetches and judges a pod only if no other with its key has been.
func (n *count) addPod(ctx context.Context, pod *kubepod.Pod, matched, presets []*preset.Preset, around preset.Surroundings) error {
	p, key := n.result.Preset, coverage.KeyOf(pod, matched, around)
	if verdict := n.known(key); verdict.Preset != nil {
		n.judged[key] = verdict
		n.result.Add(pod, verdict)
		return nil
	}
	if hint, postponed := n.hinted[key]; postponed {
		n.result.Add(pod, hint)
		return nil
	}
	hint := p.Hint(&pod.ObjectMeta, around)
	n.fetches[hint.Settled()]++
	if n.fetches[hint.Settled()] > maxFetches {
		n.hinted[key] = hint
		n.result.Add(pod, hint)
		return nil
	}
	whole, err := workloads.GetPod(ctx, n.Live, pod)
	if errors.Is(err, owner.ErrGone) {
		return nil
	} else if err != nil {
		return err
	}
	// The pod may have changed since it was cached, so its verdict goes under the key that it has now.
	fetched := coverage.Slim(whole)
	around = n.surroundings(ctx, fetched, presets, around.Namespace)
	for _, verdict := range preset.Judge(whole, presets, around) {
		if verdict.Preset.ID == p.ID {
			n.judged[coverage.KeyOf(fetched, matching(fetched, presets), around)] = verdict
			n.result.Add(pod, verdict)
		}
	}
	return nil
}

func (n *count) known(key coverage.Key) preset.Verdict {
	if verdict, known := n.judged[key]; known {
		return verdict
	}
	return n.earlier[key]
}

func (n *count) surroundings(ctx context.Context, pod *kubepod.Pod, presets []*preset.Preset, namespace labels.Set) preset.Surroundings {
	around := preset.Surroundings{Namespace: namespace}
	if preset.NeedAncestors(presets) {
		around.Ancestors = n.Presets.Owners.Of(ctx, &pod.ObjectMeta)
	}
	return around
}

// matching returns the presets whose label selectors a pod passes.
func matching(pod *kubepod.Pod, presets []*preset.Preset) (matched []*preset.Preset) {
	matches := preset.Matcher(preset.SelectedBy(&pod.ObjectMeta))
	for _, p := range presets {
		if matches(p) {
			matched = append(matched, p)
		}
	}
	return matched
}
