package root

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/kube/placement"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"

func onlyCordoned(pod *corev1.Pod, node *corev1.Node) bool {
	return !slices.ContainsFunc(placement.Barriers(pod, node), func(taint corev1.Taint) bool { return taint.Key != corev1.TaintNodeUnschedulable })
}

// closedNodes is for a pod whose nodes all keep it off.
func closedNodes(a *app, nodes []*corev1.Node) *Root {
	if r := brokenNode(a, nodes); r != nil {
		return r
	}
	if cordoned := filter(nodes, func(node *corev1.Node) bool { return onlyCordoned(a.pod(), node) }); len(cordoned) > 0 {
		return cordon(cordoned, "every node that "+a.object().phrase()+" may run on is cordoned")
	}
	var taints []string
	for _, node := range nodes {
		for _, taint := range placement.Barriers(a.pod(), node) {
			taints = append(taints, taint.ToString())
		}
	}
	r := &Root{
		Cause: TaintNotTolerated, On: a.object(), Field: a.field("tolerations"), Certainty: Likely,
		Message: fmt.Sprintf("%s does not tolerate the taint %s of the nodes that it may run on: %s", a.object().phrase(), some(distinct(taints)), some(namesOf(nodes))),
		Fix:     "add a toleration if these nodes are meant for it; if not, select other nodes",
	}
	for _, t := range a.pod().Spec.Tolerations {
		if !strings.HasPrefix(t.Key, "node.kubernetes.io/") {
			r.Evidence = append(r.Evidence, "it tolerates "+(&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).ToString())
		}
	}
	return r
}

func cordon(nodes []*corev1.Node, why string) *Root {
	return &Root{
		Cause: NodesCordoned, On: core("Node", "", nodes[0].Name), Field: "spec.unschedulable", Certainty: Likely,
		Message: why + ": " + some(namesOf(nodes)),
		Fix:     "find out who cordoned it; once that work is over, kubectl uncordon " + text.Word(nodes[0].Name),
	}
}

// brokenNode is for the taints that a controller sets and takes off again. Tolerating those only moves the failure.
func brokenNode(a *app, nodes []*corev1.Node) *Root {
	return firstRoot(nodes, func(node *corev1.Node) *Root {
		taints := placement.Barriers(a.pod(), node)
		// A node that is kept for others would not take the pod if it were well.
		if slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return !isPassing(taint) }) {
			return nil
		}
		startup := find(taints, func(taint corev1.Taint) bool { return !strings.HasPrefix(taint.Key, "node.kubernetes.io/") })
		if startup.Key == uninitializedTaint {
			return startupTaint(a.w, node, startup, "cloud-controller", "cloud-provider", "cloud-node", "ccm", "cpi")
		}
		if r := cmp.Or(a.w.nodeDown(node), a.w.underPressure(node, a.namespace)); r != nil || startup.Key == "" {
			return r
		}
		domain, _, _ := strings.Cut(startup.Key, "/")
		return startupTaint(a.w, node, startup, wordsOf(domain)...)
	})
}

func isPassing(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") || containsAny(taint.Key, "uninitialized", "not-ready", "notready", "unregistered", "startup")
}

func startupTaint(w *world, node *corev1.Node, taint corev1.Taint, owners ...string) *Root {
	evidence := fmt.Sprintf("node %s keeps the taint %s until its controller has set it up", node.Name, taint.Key)
	return cmp.Or(w.provider("", owners...).with(evidence), &Root{
		Cause: ComponentDown, On: core("Node", "", node.Name), Field: "spec.taints", Certainty: Likely, Message: evidence,
		Fix: "find out why the controller that removes this taint is missing or does not act; do not tolerate or remove the taint",
	})
}
