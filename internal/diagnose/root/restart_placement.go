package root

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/kube/placement"
)

// readNodes also begins the drain, which cordons its node and evicts all pods at once.
func (h *rehearsal) readNodes() {
	nodes := every[corev1.Node](h, "")
	if len(nodes) == 0 || !listed[corev1.Node](h.world, "") {
		return
	}
	h.nodes = nodes
	cordoned := slices.Clone(nodes)
	if i := slices.IndexFunc(nodes, h.isDrained); i >= 0 {
		cordoned[i] = nodes[i].DeepCopy()
		cordoned[i].Spec.Unschedulable = true
	}
	h.cluster = placement.New(cordoned, h.restart.Running, func(name string) labels.Set {
		if namespace, presence := get[corev1.Namespace](h.world, "", name); !h.absent("Namespace", presence) && namespace != nil {
			return namespace.Labels
		}
		return labels.Set{corev1.LabelMetadataName: name}
	})
	for _, r := range h.restart.Replacements {
		for _, pod := range r.Pods {
			if pod.Node == h.restart.Drain {
				h.cluster.Remove(pod.Pod)
			}
		}
	}
}

func (h *rehearsal) isDrained(node *corev1.Node) bool { return node.Name == h.restart.Drain }

// placer returns the way to put the successor of each pod on a node, or else to its root.
func (s successor) placer() func(replacement.Pod) *Root {
	always := func(r *Root) func(replacement.Pod) *Root { return func(replacement.Pod) *Root { return r } }
	switch pinned := s.New.Spec.NodeName; {
	case pinned != "" && pinned == s.restart.Drain:
		return always(s.noOtherNode("nodeName"))
	case pinned != "", s.cluster == nil:
		// A pod that names its node passes the scheduler by.
		return always(nil)
	case s.OfDaemonSet():
		return func(pod replacement.Pod) *Root {
			own := filter(s.nodes, func(node *corev1.Node) bool { return node.Name == pod.Node })
			if len(own) == 0 {
				return nil
			}
			open, r := s.openNodes(own)
			if r != nil && (r.Cause == NodeSelectorUnmatched || r.Cause == NodeAffinityUnmatched) {
				// The controller is taking its pod off this node, as it was told to.
				return nil
			} else if r != nil {
				return r
			}
			return s.place(pod, open)
		}
	}
	open, r := s.openNodes(workers(s.New, s.nodes))
	if r != nil {
		return always(s.unlessAutoscaled(r))
	}
	return func(pod replacement.Pod) *Root { return s.unlessAutoscaled(s.place(pod, open)) }
}

// openNodes narrows the nodes as scheduling does, and takes the drained one out.
func (s successor) openNodes(nodes []*corev1.Node) ([]*corev1.Node, *Root) {
	others := func(nodes []*corev1.Node) []*corev1.Node { return slices.DeleteFunc(slices.Clone(nodes), s.isDrained) }
	selected, r := selectedNodes(s.app, nodes)
	if r != nil {
		return nil, r
	}
	reachable, r := nodesOfVolumes(s.app, selected)
	switch {
	case r != nil:
		return nil, r
	case len(others(nodes)) == 0:
		return nil, s.noOtherNode("")
	case len(others(selected)) == 0 && len(s.New.Spec.NodeSelector) > 0:
		return nil, s.noOtherNode("nodeSelector")
	case len(others(selected)) == 0:
		return nil, s.noOtherNode("affinity.nodeAffinity")
	case len(others(reachable)) == 0:
		return nil, s.volumeStays(others(selected))
	}
	open := filter(others(reachable), func(node *corev1.Node) bool { return len(placement.Barriers(s.New, node)) == 0 })
	if len(open) == 0 {
		return nil, closedNodes(s.app, others(reachable))
	}
	return open, nil
}

// noOtherNode takes the field that ties the pod to the drained node, if one does.
func (s successor) noOtherNode(field string) *Root {
	node := s.restart.Drain
	if field == "" {
		return &Root{
			Cause: NoOtherNode, On: core("Node", "", node), Certainty: Likely,
			Message: fmt.Sprintf("there is no node but %s for its pods to go to", node), Fix: "add a node first, or accept that they are down until this one is back",
		}
	}
	return &Root{
		Cause: NoOtherNode, On: s.object(), Field: s.field(field), Certainty: Likely,
		Message: fmt.Sprintf("by its %s, %s can run only on %s", field, s.object().phrase(), node),
		Fix:     "let it run on another node that is meant for it, or accept that it is down until this one is back",
	}
}

func (s successor) volumeStays(others []*corev1.Node) *Root {
	// Without the drained node, the narrowing ends at the claim that is in the way.
	_, r := nodesOfVolumes(s.app, others)
	return &Root{
		Cause: VolumeUnreachable, On: core("PersistentVolumeClaim", s.namespace, r.part), Certainty: Likely, Evidence: r.Evidence,
		Message: fmt.Sprintf("of the nodes that %s may run on, only %s can reach the volume of claim %s", s.object().phrase(), s.restart.Drain, r.part),
		Fix:     "add a node that can reach it, move the data first, or accept that the pod is down until this node is back",
	}
}

// place prefers the old pod's node, so that one restart changes as little as it can for the next.
func (s successor) place(old replacement.Pod, open []*corev1.Node) *Root {
	if name := cmp.Or(s.New.Spec.SchedulerName, corev1.DefaultSchedulerName); name != corev1.DefaultSchedulerName {
		s.schedulers.Insert(name)
		return nil
	}
	s.cluster.Remove(old.Pod)
	obstacle := s.cluster.Filters(s.New)
	fits := func(node *corev1.Node) bool { return obstacle(node).Filter == placement.Passed }
	fitting := filter(open, func(node *corev1.Node) bool { return node.Name == old.Node && fits(node) })
	if len(fitting) == 0 {
		fitting = filter(open, fits)
	}
	if len(fitting) == 0 {
		r := s.crowdedOut(open, obstacle)
		if old.Node != s.restart.Drain {
			s.cluster.Add(old.Pod)
		}
		return r
	}
	placed := placement.Of(s.New)
	placed.Node = s.cluster.Emptiest(fitting).Name
	s.cluster.Add(placed)
	s.roomAssumed = s.roomAssumed || (!s.restart.AllRunning && (placed.Node != old.Node || asksForMore(placed, old.Pod)))
	return nil
}

func asksForMore(pod, than *placement.Pod) bool {
	for name, amount := range pod.Requests {
		if amount.Cmp(than.Requests[name]) > 0 {
			return true
		}
	}
	return false
}

// crowdedOut blames the last filter that any node gets to.
func (s successor) crowdedOut(open []*corev1.Node, obstacle func(*corev1.Node) placement.Obstacle) *Root {
	var furthest placement.Obstacle
	for _, node := range open {
		if o := obstacle(node); o.Filter > furthest.Filter {
			furthest = o
		}
	}
	var r *Root
	switch {
	case furthest.Filter != placement.Room:
		r = keptOffBy(s.app, furthest.Filter)
	case furthest.Resource == corev1.ResourcePods:
		r = tooManyPods(s.app, open)
	default:
		r = cmp.Or(tooSmall(s.app, open, nil), shortOf(s.app, furthest.Resource)).with("that counts the room which the old pod frees")
	}
	if s.restart.Drain != "" {
		r = r.with(fmt.Sprintf("that is without node %s, and with its larger pods moved first", s.restart.Drain))
	}
	preempting := s.cluster.FiltersAfterPreemption(s.New)
	switch {
	case slices.ContainsFunc(open, func(node *corev1.Node) bool { return preempting(node).Filter == placement.Passed }):
		return r.atMost(Possible).with("it may come back by preempting pods of a lower priority, which then have to find room")
	case furthest.Filter == placement.Affinity && s.restart.Drain != "":
		return r.atMost(Possible).with("the pods that it must run beside may be moving too")
	case furthest.Filter == placement.Affinity && !s.restart.AllRunning && placement.LooksAtOtherNamespaces(s.New):
		return r.atMost(Possible).with("the pods of other namespaces are not all known")
	}
	return r
}

// unlessAutoscaled lowers a root that a new node might lift, in a cluster that adds nodes by itself.
func (s successor) unlessAutoscaled(r *Root) *Root {
	if r == nil || (r.Cause == VolumeUnreachable && !s.volumesAreZonal()) || !s.autoscaled() {
		return r
	}
	return r.atMost(Possible).with("the cluster has a node autoscaler, which may add a node that suits it")
}

// volumesAreZonal reports whether a new node could reach the pod's volumes.
func (s successor) volumesAreZonal() bool {
	return !slices.ContainsFunc(claimNames(s.New), func(claim string) bool {
		volume := s.volumeOf(s.namespace, claim)
		if volume == nil || volume.Spec.NodeAffinity == nil || volume.Spec.NodeAffinity.Required == nil {
			return false
		}
		_, keys := describeTerms(volume.Spec.NodeAffinity.Required.NodeSelectorTerms)
		return slices.ContainsFunc(keys, func(key string) bool { return !containsAny(key, "zone", "region") })
	})
}

func (h *rehearsal) autoscaled() bool {
	for _, node := range h.nodes {
		for key := range node.Labels {
			if strings.HasPrefix(key, "karpenter.sh/") {
				return true
			}
		}
	}
	_, presence := get[corev1.ConfigMap](h.world, "kube-system", "cluster-autoscaler-status")
	return presence == Present
}
