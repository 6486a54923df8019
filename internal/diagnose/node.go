package diagnose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Node is a node's Ready condition.
type Node corev1.NodeCondition

// NodeOf returns nil for a node that has not reported yet.
func NodeOf(node *corev1.Node) *Node {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			condition.LastHeartbeatTime = metav1.Time{}
			return (*Node)(&condition)
		}
	}
	return nil
}

func (n *Node) down() bool { return n != nil && n.Status != corev1.ConditionTrue }

// nodeSilent looks for a kubelet that has stopped reporting, whose pods show whatever it said last.
func (s *subject) nodeSilent() *Finding {
	status := &s.Pod.Status
	// Only the node controller marks a pod unready without a word on its containers.
	marked := s.condition(corev1.PodReady).Status == corev1.ConditionFalse && len(status.ContainerStatuses) > 0 &&
		!slices.ContainsFunc(s.each(), func(c container) bool { return !c.Ready && !c.init }) && s.gated() == nil
	switch {
	case s.Node != nil && s.Node.Status == corev1.ConditionUnknown && !s.holds(corev1.PodReady):
	case status.Phase == corev1.PodUnknown, status.Reason == "NodeLost":
	case marked && (s.Node.down() || (s.Node == nil && (s.holds(corev1.ContainersReady) || len(s.history.reason("NodeNotReady")) > 0))):
	default:
		return nil
	}
	return s.nodeDown()
}

func (s *subject) nodeDown() *Finding {
	f := s.state(NodeNotReady, "", "NodeNotReady", "node "+s.Pod.Spec.NodeName+" is not ready",
		"check the machine and its kubelet: kubectl describe node ${node}")
	f.Evidence = []string{s.Pod.Status.Message}
	if s.Node.down() {
		f.Evidence = append(f.Evidence, s.Node.Message)
	}
	return f
}

// TrimNode keeps what diagnosis reads of a node.
func TrimNode(node *corev1.Node) *corev1.Node {
	trimmed := &corev1.Node{}
	trimmed.Name, trimmed.UID, trimmed.ResourceVersion = node.Name, node.UID, node.ResourceVersion
	if ready := NodeOf(node); ready != nil {
		trimmed.Status.Conditions = []corev1.NodeCondition{corev1.NodeCondition(*ready)}
	}
	return trimmed
}
