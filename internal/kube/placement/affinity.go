package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// A domain is the nodes that have one value of a topology key.
type domain struct{ key, value string }

func domainOf(node *corev1.Node, key string) (d domain, exists bool) {
	if node != nil {
		d.key = key
		d.value, exists = node.Labels[key]
	}
	return d, exists
}

func (c *Cluster) covers(t term, namespace string) bool {
	return slices.Contains(t.namespaces, namespace) ||
		(t.namespaceSelector != nil && (t.namespaceSelector.Empty() || t.namespaceSelector.Matches(c.namespaceLabels(namespace))))
}

func (c *Cluster) matches(t term, p *Pod) bool {
	return t.selector.Matches(p.Labels) && c.covers(t, p.Namespace)
}

func (c *Cluster) matching(t term) (pods []*Pod) {
	for namespace, within := range c.inNamespace {
		if !c.covers(t, namespace) {
			continue
		}
		for p := range within {
			if t.selector.Matches(p.Labels) {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

func (c *Cluster) mark(domains sets.Set[domain], p *Pod, key string) {
	if d, exists := domainOf(c.nodes[p.Node], key); exists {
		domains.Insert(d)
	}
}

// affinity counts only the pods that match all terms, as the scheduler does.
func (c *Cluster) affinity(pod *corev1.Pod, p *Pod) func(*corev1.Node) bool {
	terms := compile(pod, affinityOf(pod).RequiredDuringSchedulingIgnoredDuringExecution)
	if len(terms) == 0 {
		return func(*corev1.Node) bool { return true }
	}
	matchesAll := func(p *Pod) bool { return !slices.ContainsFunc(terms, func(t term) bool { return !c.matches(t, p) }) }
	wanted := sets.New[domain]()
	for _, other := range slices.DeleteFunc(c.matching(terms[0]), func(other *Pod) bool { return !matchesAll(other) }) {
		for _, t := range terms {
			c.mark(wanted, other, t.key)
		}
	}
	// The first of some pods that want each other may go anywhere.
	isFirst := wanted.Len() == 0 && matchesAll(p)
	return func(node *corev1.Node) bool {
		return !slices.ContainsFunc(terms, func(t term) bool {
			d, exists := domainOf(node, t.key)
			return !exists || (!isFirst && !wanted.Has(d))
		})
	}
}

// antiAffinity goes both ways: the pods that run keep a new one away, too.
func (c *Cluster) antiAffinity(p *Pod, stays func(*Pod) bool) func(*corev1.Node) bool {
	taken := sets.New[domain]()
	for _, t := range p.apart {
		for _, other := range c.matching(t) {
			if stays(other) {
				c.mark(taken, other, t.key)
			}
		}
	}
	for other := range c.wary[p.Namespace].Union(c.wary[""]) {
		for _, t := range other.apart {
			if stays(other) && c.matches(t, p) {
				c.mark(taken, other, t.key)
			}
		}
	}
	return func(node *corev1.Node) bool {
		for key, value := range node.Labels {
			if taken.Has(domain{key, value}) {
				return false
			}
		}
		return true
	}
}
