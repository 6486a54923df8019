package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// serviceFault says why the Service does not lead to the replicas. It is empty if that does, or could not be read.
func (i *Installation) serviceFault() string {
	if i.service == nil {
		return ""
	}
	spec, template := &i.service.Spec, &i.deployment.value.Spec.Template
	if !labels.SelectorFromSet(spec.Selector).Matches(labels.Set(template.Labels)) {
		return "spec.selector of the Service " + name + " does not match the replicas"
	}
	if !slices.ContainsFunc(spec.Ports, func(port corev1.ServicePort) bool { return port.Port == 443 }) {
		return "the Service " + name + " has no port 443"
	}
	for _, port := range spec.Ports {
		isTarget := func(p corev1.ContainerPort) bool {
			return p.ContainerPort == port.TargetPort.IntVal || (p.Name != "" && p.Name == port.TargetPort.StrVal)
		}
		if !slices.ContainsFunc(template.Spec.Containers, func(c corev1.Container) bool { return slices.ContainsFunc(c.Ports, isTarget) }) {
			return fmt.Sprintf("port %d of the Service %s has the targetPort %s, which the replicas do not have", port.Port, name, port.TargetPort.String())
		}
	}
	return ""
}

// restoreService deletes it first, because applying it over an edit fails with a conflict or leaves two ports of one name.
func (i *Installation) restoreService() string {
	return "kubectl delete service " + name + " -n " + i.Namespace + ", and then " + restore
}
