package preset

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

var (
	volumeRule = listRule[corev1.Volume]{
		key:          func(v corev1.Volume) string { return v.Name },
		withDefaults: volumeWithDefaults,
	}
	tolerationRule = listRule[corev1.Toleration]{
		key:          tolerationKey,
		withDefaults: tolerationWithDefaults,
		filledIn:     isDefaultToleration,
	}
	pullSecretRule = listRule[corev1.LocalObjectReference]{
		key: func(r corev1.LocalObjectReference) string { return r.Name },
	}
)

// mergePodFields merges all that is not a container or part of one.
func (m *merger) mergePodFields() {
	pod, spec := m.draft, &m.draft.Spec
	// A ReplicaSet would disown a pod whose label was changed, and create others without end.
	m.mergeMap("metadata.labels", &pod.Labels, m.content.Labels, untouchable)
	m.mergeMap("metadata.annotations", &pod.Annotations, m.content.Annotations, different)
	m.mergeRuntimeClass()
	m.mergeMap("spec.nodeSelector", &spec.NodeSelector, m.content.NodeSelector, different)
	mergeList(m, "spec.tolerations", &spec.Tolerations, m.content.Tolerations, tolerationRule)
	mergeList(m, "spec.imagePullSecrets", &spec.ImagePullSecrets, m.content.ImagePullSecrets, pullSecretRule)
	m.writtenVolumes = mergeList(m, "spec.volumes", &spec.Volumes, m.rewrittenVolumes(), volumeRule)
	m.mergeServiceAccount()
	m.mergeAutomount()
	m.mergePriorityClass()
	m.mergeGracePeriod()
	m.mergeSpread()
	m.mergeAffinity()
	m.mergeDNS()
	m.mergeHostAliases()
}

// tolerationKey is the taint that is tolerated, written as for kubectl taint. Only the seconds can conflict.
func tolerationKey(t corev1.Toleration) string {
	key := t.Key
	switch operator := tolerationWithDefaults(t).Operator; operator {
	case corev1.TolerationOpExists:
	case corev1.TolerationOpEqual:
		key += "=" + t.Value
	default:
		key += " " + string(operator) + " " + t.Value
	}
	if t.Effect != "" {
		key += ":" + string(t.Effect)
	}
	return key
}

func (m *merger) mergeServiceAccount() {
	spec, want := &m.draft.Spec, m.content.ServiceAccountName
	if want == "" {
		return
	}
	found := different
	switch cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount, "default") {
	case want:
		found = same
	case "default":
		found = filledIn
	}
	write := m.settle("spec.serviceAccountName", found)
	if write {
		spec.ServiceAccountName = want
	}
}

func (m *merger) mergeAutomount() {
	spec, want := &m.draft.Spec, m.content.AutomountServiceAccountToken
	if want == nil {
		return
	}
	write := m.settle("spec.automountServiceAccountToken", examineValue(spec.AutomountServiceAccountToken, want))
	if !write {
		return
	}
	spec.AutomountServiceAccountToken = want
	if *want {
		return
	}
	// The API server mounts the token before it calls any webhook, so the field alone would come too late.
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return isTokenVolume(v.Name) })
	for c := range allContainers(m.draft) {
		c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, isTokenMount)
	}
}

func (m *merger) mergeGracePeriod() {
	spec, want := &m.draft.Spec, m.content.TerminationGracePeriodSeconds
	if want == nil {
		return
	}
	found := examineValue(spec.TerminationGracePeriodSeconds, want)
	switch {
	case found != different:
	case *spec.TerminationGracePeriodSeconds == corev1.DefaultTerminationGracePeriodSeconds:
		found = filledIn
	case m.draft.Labels[v1.RunLabel] == v1.RunCheck:
		// We keep it short ourselves, which is not to cost the pod the rest of the preset.
		return
	}
	write := m.settle("spec.terminationGracePeriodSeconds", found)
	if write {
		spec.TerminationGracePeriodSeconds = want
	}
}

func isTokenVolume(name string) bool { return strings.HasPrefix(name, kubepod.TokenVolumePrefix) }

func isTokenMount(mount corev1.VolumeMount) bool { return isTokenVolume(mount.Name) }

// requireVolumes makes it a conflict to mount a volume that is not there, rather than have the pod refused as invalid.
func (m *merger) requireVolumes() {
	for _, name := range missingVolumes(m.content, m.draft.Spec.Volumes) {
		m.block(Conflict{Field: entryField("spec.volumes", name), Missing: true})
	}
}
