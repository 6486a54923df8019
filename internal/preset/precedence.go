package preset

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Services and kubectl take the first container that will do, so a sidecar at the front would get what is meant for the
// app. Both remedies act only when a container is added, and so outdate no pod that has it.

const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// keepDefaultContainer names the pod's first container for kubectl logs and exec, if this pass has put another before it.
func (s *pass) keepDefaultContainer() {
	containers := s.pod.Spec.Containers
	own := slices.IndexFunc(containers, func(c corev1.Container) bool { return !s.injected.Has(c.Name) })
	if own > 0 && slices.Contains(s.front, containers[0].Name) && s.pod.Annotations[defaultContainerAnnotation] == "" {
		setAnnotation(s.pod, defaultContainerAnnotation, containers[own].Name)
	}
}

// behind returns the containers in which a port's name is looked up only after it was not found in the given one.
func behind(pod *corev1.Pod, name string) []container {
	var order []container
	for _, init := range [...]bool{false, true} {
		for c := range allContainers(pod) {
			if c.init == init && (!init || kubepod.IsSidecar(c.Container)) {
				order = append(order, c)
			}
		}
	}
	if at := slices.IndexFunc(order, func(c container) bool { return c.Name == name }); at >= 0 {
		return order[at+1:]
	}
	return nil
}

// leavePortNames takes from an added container the names of ports that it would take from the pod's own.
func (m *merger) leavePortNames(added *corev1.Container) {
	for _, port := range added.Ports {
		if port.Name == "" {
			continue
		}
		sameName := func(other corev1.ContainerPort) bool {
			return other.Name == port.Name && cmp.Or(other.Protocol, corev1.ProtocolTCP) == cmp.Or(port.Protocol, corev1.ProtocolTCP)
		}
		others := behind(m.draft, added.Name)
		if at := slices.IndexFunc(others, func(c container) bool { return !m.isInjected(c.Name) && slices.ContainsFunc(c.Ports, sameName) }); at >= 0 {
			dropPortName(added, port)
			m.warnings = append(m.warnings, fmt.Sprintf("%s adds %s without the name of its port %d: a Service that sends to %q is to reach %s",
				m.preset.ID.Describe(), added.Name, port.ContainerPort, port.Name, others[at].field()))
		}
	}
}

// dropPortName has the container's own probes and hooks go by the port's number.
func dropPortName(c *corev1.Container, port corev1.ContainerPort) {
	c.Ports[slices.Index(c.Ports, port)].Name = ""
	byNumber := func(get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
		if get != nil && get.Port == intstr.FromString(port.Name) {
			get.Port = intstr.FromInt32(port.ContainerPort)
		}
		if socket != nil && socket.Port == intstr.FromString(port.Name) {
			socket.Port = intstr.FromInt32(port.ContainerPort)
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		if probe != nil {
			byNumber(probe.HTTPGet, probe.TCPSocket)
		}
	}
	if c.Lifecycle == nil {
		return
	}
	for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
		if hook != nil {
			byNumber(hook.HTTPGet, hook.TCPSocket)
		}
	}
}
