package preset

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const podSecurityField = "spec.securityContext."

func (c container) securityField(name string) string { return c.field() + ".securityContext." + name }

// A setting is one field of a security context, or one entry of a list in it, that a preset wants.
type setting struct {
	field string
	found finding
	// shadows is the pod's field whose other value the container would no longer inherit, if there is one.
	shadows     string
	write, undo func()
}

// settings collects those below one path.
type settings struct {
	path string
	list []setting
}

func wantValue[T any](s *settings, name string, have **T, want *T) {
	if before := *have; want != nil {
		s.list = append(s.list, setting{
			field: s.path + name, found: examineValue(before, want), write: func() { *have = want }, undo: func() { *have = before },
		})
	}
}

// wantInherited is wantValue for a field that a container takes from its pod. A value that the preset itself gives the
// pod is no obstacle.
func wantInherited[T any](s *settings, name string, have **T, want, ofPod, wantedOfPod *T) {
	wantValue(s, name, have, want)
	if want != nil && *have == nil && examineValue(ofPod, want) == different && !equal(ofPod, wantedOfPod) {
		s.list[len(s.list)-1].shadows = podSecurityField + name
	}
}

func wantEntries[T any](s *settings, name string, have *[]T, wanted []T, rule listRule[T]) {
	for _, want := range wanted {
		var before []T
		key := rule.key(want)
		s.list = append(s.list, setting{
			field: entryField(s.path+name, key), found: rule.examine(*have, want), undo: func() { *have = before },
			write: func() {
				before = *have
				*have = append(slices.DeleteFunc(slices.Clone(before), func(e T) bool { return rule.key(e) == key }), want)
			},
		})
	}
}

var (
	groupRule      = listRule[int64]{key: func(id int64) string { return fmt.Sprint(id) }}
	sysctlRule     = listRule[corev1.Sysctl]{key: func(s corev1.Sysctl) string { return s.Name }}
	capabilityRule = listRule[corev1.Capability]{key: func(c corev1.Capability) string { return string(c) }}
)

// The API server refuses the settings of one operating system in a pod that names the other.
func isFor(pod *corev1.Pod, os corev1.OSName) bool {
	return pod.Spec.OS != nil && pod.Spec.OS.Name == os
}

func podSettings(pod *corev1.Pod, want *corev1.PodSecurityContext) []setting {
	s, have := &settings{path: podSecurityField}, pod.Spec.SecurityContext
	wantValue(s, "runAsNonRoot", &have.RunAsNonRoot, want.RunAsNonRoot)
	if !isFor(pod, corev1.Linux) {
		wantValue(s, "windowsOptions", &have.WindowsOptions, want.WindowsOptions)
	}
	if isFor(pod, corev1.Windows) {
		return s.list
	}
	wantValue(s, "runAsUser", &have.RunAsUser, want.RunAsUser)
	wantValue(s, "runAsGroup", &have.RunAsGroup, want.RunAsGroup)
	wantValue(s, "fsGroup", &have.FSGroup, want.FSGroup)
	wantValue(s, "fsGroupChangePolicy", &have.FSGroupChangePolicy, want.FSGroupChangePolicy)
	wantValue(s, "supplementalGroupsPolicy", &have.SupplementalGroupsPolicy, want.SupplementalGroupsPolicy)
	wantValue(s, "seLinuxOptions", &have.SELinuxOptions, want.SELinuxOptions)
	wantValue(s, "seLinuxChangePolicy", &have.SELinuxChangePolicy, want.SELinuxChangePolicy)
	wantValue(s, "seccompProfile", &have.SeccompProfile, want.SeccompProfile)
	wantValue(s, "appArmorProfile", &have.AppArmorProfile, want.AppArmorProfile)
	wantEntries(s, "supplementalGroups", &have.SupplementalGroups, want.SupplementalGroups, groupRule)
	wantEntries(s, "sysctls", &have.Sysctls, want.Sysctls, sysctlRule)
	return s.list
}

func (m *merger) containerSettings(c container) []setting {
	s, have, want := &settings{path: c.securityField("")}, c.SecurityContext, m.content.ContainerSecurityContext
	pod := ptr.Deref(m.draft.Spec.SecurityContext, corev1.PodSecurityContext{})
	ours := ptr.Deref(m.content.SecurityContext, corev1.PodSecurityContext{})
	wantInherited(s, "runAsNonRoot", &have.RunAsNonRoot, want.RunAsNonRoot, pod.RunAsNonRoot, ours.RunAsNonRoot)
	if !isFor(m.draft, corev1.Linux) {
		wantInherited(s, "windowsOptions", &have.WindowsOptions, want.WindowsOptions, pod.WindowsOptions, ours.WindowsOptions)
	}
	if isFor(m.draft, corev1.Windows) {
		return s.list
	}
	wantInherited(s, "runAsUser", &have.RunAsUser, want.RunAsUser, pod.RunAsUser, ours.RunAsUser)
	wantInherited(s, "runAsGroup", &have.RunAsGroup, want.RunAsGroup, pod.RunAsGroup, ours.RunAsGroup)
	wantInherited(s, "seLinuxOptions", &have.SELinuxOptions, want.SELinuxOptions, pod.SELinuxOptions, ours.SELinuxOptions)
	wantInherited(s, "seccompProfile", &have.SeccompProfile, want.SeccompProfile, pod.SeccompProfile, ours.SeccompProfile)
	wantInherited(s, "appArmorProfile", &have.AppArmorProfile, want.AppArmorProfile, pod.AppArmorProfile, ours.AppArmorProfile)
	wantValue(s, "privileged", &have.Privileged, want.Privileged)
	wantValue(s, "allowPrivilegeEscalation", &have.AllowPrivilegeEscalation, want.AllowPrivilegeEscalation)
	wantValue(s, "readOnlyRootFilesystem", &have.ReadOnlyRootFilesystem, want.ReadOnlyRootFilesystem)
	wantValue(s, "procMount", &have.ProcMount, want.ProcMount)
	if want.Capabilities != nil {
		wantEntries(s, "capabilities.drop", &have.Capabilities.Drop, want.Capabilities.Drop, capabilityRule)
		wantEntries(s, "capabilities.add", &have.Capabilities.Add, want.Capabilities.Add, capabilityRule)
	}
	return s.list
}

// makeRoom gives a nil field a value to write into. The result takes that away again if it is still empty.
func makeRoom[T any](field **T) (tidy func()) {
	if *field != nil {
		return func() {}
	}
	*field = new(T)
	return func() {
		if equal(*field, new(T)) {
			*field = nil
		}
	}
}

// mergeSecurity merges a security context for the pod, which may be nil, and the preset's for containers.
func (m *merger) mergeSecurity(ofPod *corev1.PodSecurityContext, containers ...container) {
	var wanted []setting
	if ofPod != nil {
		defer makeRoom(&m.draft.Spec.SecurityContext)()
		wanted = podSettings(m.draft, ofPod)
	}
	if m.content.ContainerSecurityContext != nil {
		for _, c := range containers {
			defer makeRoom(&c.SecurityContext)()
			defer makeRoom(&c.SecurityContext.Capabilities)()
			wanted = append(wanted, m.containerSettings(c)...)
		}
	}

	// What stands in the way of one setting may be overridden by another.
	var postponed []setting
	for _, s := range wanted {
		if m.rivalOf(s) != "" {
			postponed = append(postponed, s)
		} else {
			m.settleSetting(s)
		}
	}
	for _, s := range postponed {
		if rival := m.rivalOf(s); rival != "" {
			m.yieldTo(rival)
		} else {
			m.settleSetting(s)
		}
	}
}

// rivalOf returns the field that the setting would contradict, or "".
func (m *merger) rivalOf(s setting) string {
	if s.found == same {
		return ""
	}
	s.write()
	defer s.undo()
	for _, pair := range contradictions(m.draft) {
		if at := slices.Index(pair[:], s.field); at >= 0 {
			return pair[1-at]
		}
	}
	return ""
}

func (m *merger) settleSetting(s setting) {
	if s.shadows != "" {
		overridden := m.settle(s.shadows, different)
		if !overridden {
			return
		}
	}
	write := m.settle(s.field, s.found)
	if write {
		s.write()
	}
}
