package preset

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/internal/kube/podsecurity"
)

// BreaksPodSecurity says why a namespace's enforced Pod Security level would refuse every pod that gets the preset, if
// it would. It takes for granted all that a pod can set for itself, and what other presets may give to each container.
func (p *Preset) BreaksPodSecurity(namespace labels.Set, others ...*Preset) string {
	level := podsecurity.Enforced(namespace)
	if level.AllowsAll() {
		return ""
	}
	pod, _ := rehearse([]*Preset{p})
	orDefault(&pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	orDefault(&pod.Spec.SecurityContext.RunAsNonRoot, true)
	orDefault(&pod.Spec.SecurityContext.SeccompProfile, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	for c := range allContainers(pod) {
		own := !slices.ContainsFunc(addedContainers(p.content), func(added addedContainer) bool { return added.Name == c.Name })
		if own || slices.ContainsFunc(others, func(other *Preset) bool { return other.mayHarden(p, c.Name, namespace) }) {
			orDefault(&c.SecurityContext, corev1.SecurityContext{})
			orDefault(&c.SecurityContext.AllowPrivilegeEscalation, false)
			orDefault(&c.SecurityContext.Capabilities, corev1.Capabilities{})
			c.SecurityContext.Capabilities.Drop = []corev1.Capability{"ALL"}
		}
	}
	violations := level.Violations(pod)
	if violations == "" {
		return ""
	}
	return fmt.Sprintf("Pod Security level %s in namespace %s will refuse the pods that get the preset: %s",
		level.Name(), namespace[corev1.LabelMetadataName], violations)
}

// mayHarden reports whether the preset may give a security context to a container that another adds.
func (p *Preset) mayHarden(other *Preset, container string, namespace labels.Set) bool {
	return p.Spec.ContainerSecurityContext != nil && p.ID != other.ID && targets(p.content, container) && p.Covers(namespace) && p.maySharePods(other)
}
