// Package placement has the scheduler's filters that depend on other pods: room, host ports, pod affinity and spread.
// Kubernetes publishes libraries only for those that look at the node alone.
package placement

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Filter is one of the scheduler's. They are in the order in which they are tried.
type Filter int

// The filters. A pod that none stops has Passed.
const (
	Passed Filter = iota
	Room
	HostPort
	Spread
	Affinity
	AntiAffinity
)

// Obstacle is what keeps a pod off a node.
type Obstacle struct {
	Filter Filter
	// Resource is that of which there is no Room.
	Resource corev1.ResourceName
}

// Cluster is nodes and the pods on them.
type Cluster struct {
	nodes           map[string]*corev1.Node
	namespaceLabels func(string) labels.Set
	// offered has the resources that any node lists. Others are handed out in some other way.
	offered             sets.Set[corev1.ResourceName]
	onNode, inNamespace index
	// wary has the pods with anti-affinity, by the namespaces that it is about, or under "" if it selects those.
	wary index
}

type index map[string]sets.Set[*Pod]

func (i index) add(key string, p *Pod) {
	if i[key] == nil {
		i[key] = sets.New[*Pod]()
	}
	i[key].Insert(p)
}

func (i index) remove(key string, p *Pod) { delete(i[key], p) }

// New asks for the labels of a namespace only if an affinity selects by them.
func New(nodes []*corev1.Node, pods []*Pod, namespaceLabels func(string) labels.Set) *Cluster {
	c := &Cluster{
		nodes: map[string]*corev1.Node{}, namespaceLabels: namespaceLabels, offered: sets.New[corev1.ResourceName](),
		onNode: index{}, inNamespace: index{}, wary: index{},
	}
	for _, node := range nodes {
		c.nodes[node.Name] = node
		c.offered.Insert(slices.Collect(maps.Keys(node.Status.Allocatable))...)
	}
	for _, p := range pods {
		c.Add(p)
	}
	return c
}

// Add puts a pod on its node.
func (c *Cluster) Add(p *Pod) { c.file(p, index.add) }

// Remove takes a pod off its node, if it is there.
func (c *Cluster) Remove(p *Pod) { c.file(p, index.remove) }

func (c *Cluster) file(p *Pod, change func(index, string, *Pod)) {
	change(c.onNode, p.Node, p)
	change(c.inNamespace, p.Namespace, p)
	for _, t := range p.apart {
		for _, namespace := range t.namespaces {
			change(c.wary, namespace, p)
		}
		if t.namespaceSelector != nil {
			change(c.wary, "", p)
		}
	}
}

// Filters returns what keeps a pod off any node. It holds until a pod is added or removed.
func (c *Cluster) Filters(pod *corev1.Pod) func(*corev1.Node) Obstacle {
	return c.filters(pod, func(*Pod) bool { return true })
}

// FiltersAfterPreemption is Filters with the pods of a lower priority out of the way.
func (c *Cluster) FiltersAfterPreemption(pod *corev1.Pod) func(*corev1.Node) Obstacle {
	if policy := pod.Spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		return c.Filters(pod)
	}
	priority := Of(pod).Priority
	return c.filters(pod, func(other *Pod) bool { return other.Priority >= priority })
}

func (c *Cluster) filters(pod *corev1.Pod, stays func(*Pod) bool) func(*corev1.Node) Obstacle {
	p := Of(pod)
	spread, near, apart := c.spread(pod), c.affinity(pod, p), c.antiAffinity(p, stays)
	return func(node *corev1.Node) Obstacle {
		others := slices.DeleteFunc(c.onNode[node.Name].UnsortedList(), func(other *Pod) bool { return !stays(other) })
		switch short := c.short(p, node, others); {
		case short != "":
			return Obstacle{Room, short}
		case slices.ContainsFunc(others, p.sharesPortWith):
			return Obstacle{Filter: HostPort}
		case !spread(node):
			return Obstacle{Filter: Spread}
		case !near(node):
			return Obstacle{Filter: Affinity}
		case !apart(node):
			return Obstacle{Filter: AntiAffinity}
		}
		return Obstacle{}
	}
}

// short returns the first resource of which a node has too little left, or "".
func (c *Cluster) short(p *Pod, node *corev1.Node, others []*Pod) corev1.ResourceName {
	has := node.Status.Allocatable
	if most, limited := has[corev1.ResourcePods]; limited && int64(len(others)) >= most.Value() {
		return corev1.ResourcePods
	}
	for _, name := range slices.Sorted(maps.Keys(p.Requests)) {
		total := p.Requests[name].DeepCopy()
		if total.IsZero() || len(has) == 0 || !c.offered.Has(name) {
			continue
		}
		for _, other := range others {
			total.Add(other.Requests[name])
		}
		if total.Cmp(has[name]) > 0 {
			return name
		}
	}
	return ""
}

func (p *Pod) sharesPortWith(other *Pod) bool {
	everyAddress := func(port corev1.ContainerPort) bool { return port.HostIP == "" || port.HostIP == "0.0.0.0" }
	for _, a := range p.hostPorts {
		for _, b := range other.hostPorts {
			if a.HostPort == b.HostPort && cmp.Or(a.Protocol, corev1.ProtocolTCP) == cmp.Or(b.Protocol, corev1.ProtocolTCP) &&
				(a.HostIP == b.HostIP || everyAddress(a) || everyAddress(b)) {
				return true
			}
		}
	}
	return false
}

// Emptiest returns the node with the least share of its CPU and memory requested, which the scheduler prefers by default.
func (c *Cluster) Emptiest(nodes []*corev1.Node) *corev1.Node {
	load := map[*corev1.Node]int64{}
	for _, node := range nodes {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			var requested int64
			for p := range c.onNode[node.Name] {
				requested += new(p.Requests[name]).MilliValue()
			}
			load[node] += requested / max(1, new(node.Status.Allocatable[name]).MilliValue()/1000)
		}
	}
	return slices.MinFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(load[a], load[b]) })
}
