package preset

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/node/util/sysctl"
	"k8s.io/utils/ptr"
)

// A contradiction is two fields of a pod that cannot both hold: the API server would refuse the pod, the kubelet would
// not start it, or one would undo the other.
type contradiction [2]string

func contradictions(pod *corev1.Pod) (found []contradiction) {
	for _, s := range ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{}).Sysctls {
		switch namespace, _, _ := sysctl.GetNamespace(s.Name); {
		case namespace == sysctl.NetNamespace && pod.Spec.HostNetwork:
			found = append(found, contradiction{entryField(podSecurityField+"sysctls", s.Name), "spec.hostNetwork"})
		case namespace == sysctl.IPCNamespace && pod.Spec.HostIPC:
			found = append(found, contradiction{entryField(podSecurityField+"sysctls", s.Name), "spec.hostIPC"})
		}
	}
	for c := range allContainers(pod) {
		found = append(found, c.contradictions(pod)...)
	}
	return found
}

func (c container) contradictions(pod *corev1.Pod) (found []contradiction) {
	own, shared := ptr.Deref(c.SecurityContext, corev1.SecurityContext{}), ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	add := func(name, other string) { found = append(found, contradiction{c.securityField(name), other}) }
	source := func(name string, inherited bool) string {
		if inherited {
			return podSecurityField + name
		}
		return c.securityField(name)
	}
	if ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 1) == 0 && ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
		found = append(found, contradiction{source("runAsNonRoot", own.RunAsNonRoot == nil), source("runAsUser", own.RunAsUser == nil)})
	}
	escalates := ptr.Deref(own.AllowPrivilegeEscalation, true)
	if !escalates && ptr.Deref(own.Privileged, false) {
		add("allowPrivilegeEscalation", c.securityField("privileged"))
	}
	capabilities := ptr.Deref(own.Capabilities, corev1.Capabilities{})
	for _, added := range capabilities.Add {
		field := entryField(c.securityField("capabilities.add"), string(added))
		if !escalates && added == "CAP_SYS_ADMIN" {
			add("allowPrivilegeEscalation", field)
		}
		if slices.Contains(capabilities.Drop, added) {
			add(entryField("capabilities.drop", string(added)), field)
		}
	}
	for _, mount := range c.VolumeMounts {
		if !ptr.Deref(own.Privileged, true) && ptr.Deref(mount.MountPropagation, "") == corev1.MountPropagationBidirectional {
			add("privileged", entryField(c.field()+".volumeMounts", mountKey(mount)))
		}
	}
	if ptr.Deref(own.ProcMount, "") == corev1.UnmaskedProcMount && ptr.Deref(pod.Spec.HostUsers, true) {
		add("procMount", "spec.hostUsers")
	}
	if own.AppArmorProfile != nil {
		key := corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + c.Name
		if named, ok := pod.Annotations[key]; ok && named != appArmorAnnotation(own.AppArmorProfile) {
			add("appArmorProfile", entryField("metadata.annotations", key))
		}
	}
	return found
}

func appArmorAnnotation(profile *corev1.AppArmorProfile) string {
	switch profile.Type {
	case corev1.AppArmorProfileTypeRuntimeDefault:
		return corev1.DeprecatedAppArmorBetaProfileRuntimeDefault
	case corev1.AppArmorProfileTypeLocalhost:
		return corev1.DeprecatedAppArmorBetaProfileNamePrefix + ptr.Deref(profile.LocalhostProfile, "")
	default:
		return corev1.DeprecatedAppArmorBetaProfileNameUnconfined
	}
}

// requireStart makes it a conflict to add a container that the pod's settings rule out, such as one that runs as root
// where the pod has runAsNonRoot.
func (m *merger) requireStart() {
	for _, name := range m.writtenContainers {
		c, _ := findContainer(m.draft, name)
		for _, pair := range c.contradictions(m.draft) {
			if at := slices.IndexFunc(pair[:], func(field string) bool { return !strings.HasPrefix(field, c.field()) }); at >= 0 {
				m.block(Conflict{With: m.pass.claims[pair[at]], Field: pair[at]})
			}
		}
	}
}
