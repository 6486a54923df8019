package preset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const trialName = "podsteward-trial"

// Trial is a pod template with all that a preset injects, and all that it may expect of a pod. If an API server finds
// the template invalid, the preset could only make invalid pods. Asking the server brings its exact rules for its
// version and feature gates, which no copy of ours could keep up with.
type Trial struct {
	Template corev1.PodTemplateSpec
	// sources maps paths in the template to paths in the preset.
	sources map[string]*field.Path
}

// Trial returns the preset's trial.
func (p *Preset) Trial() Trial {
	content := p.content.DeepCopy()
	main := corev1.Container{
		Name: trialName, Image: "trial", SecurityContext: content.ContainerSecurityContext,
		Env: content.Env, EnvFrom: content.EnvFrom, VolumeMounts: content.VolumeMounts,
	}
	if content.Resources != nil {
		defaultResources(&main.Resources, content.Resources)
	}
	for i, mount := range main.VolumeMounts {
		// That is valid in a privileged container, which the pod may have.
		if mount.MountPropagation != nil && *mount.MountPropagation == corev1.MountPropagationBidirectional {
			main.VolumeMounts[i].MountPropagation = nil
		}
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers:                []corev1.Container{main},
		Volumes:                   content.Volumes,
		Tolerations:               content.Tolerations,
		NodeSelector:              content.NodeSelector,
		ImagePullSecrets:          content.ImagePullSecrets,
		ServiceAccountName:        content.ServiceAccountName,
		SecurityContext:           content.SecurityContext,
		TopologySpreadConstraints: content.TopologySpreadConstraints,
		Affinity:                  content.Affinity,
		DNSConfig:                 content.DNSConfig,
		HostAliases:               content.HostAliases,
	}}
	standInForThePod(&pod.Spec)
	sources := map[string]*field.Path{
		"template.spec.containers[0]": specPath, "template.spec.containers[0].securityContext": specPath.Child("containerSecurityContext"),
	}
	for _, name := range []string{
		"volumes", "tolerations", "nodeSelector", "imagePullSecrets", "serviceAccountName",
		"securityContext", "topologySpreadConstraints", "affinity", "dnsConfig", "hostAliases",
	} {
		sources["template.spec."+name] = specPath.Child(name)
	}

	claims := sets.New[string]()
	for _, added := range p.addedWithSources() {
		list, name := containerList(pod, added.init), "containers"
		if added.init {
			name = "initContainers"
		}
		sources[fmt.Sprintf("template.spec.%s[%d]", name, len(*list))] = added.source
		*list = append(*list, *added.Container)
		for _, claim := range added.Resources.Claims {
			claims.Insert(claim.Name)
		}
	}
	for _, name := range sets.List(claims) {
		pod.Spec.ResourceClaims = append(pod.Spec.ResourceClaims, corev1.PodResourceClaim{Name: name, ResourceClaimName: &name})
	}
	for _, name := range borrowedVolumes(content) {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name},
		}})
	}
	return Trial{Template: corev1.PodTemplateSpec{Spec: pod.Spec}, sources: sources}
}

// standInForThePod fills in what the content takes from the pod that gets it.
func standInForThePod(spec *corev1.PodSpec) {
	peers := metav1.LabelSelector{MatchLabels: map[string]string{trialName: ""}}
	for i := range spec.TopologySpreadConstraints {
		orDefault(&spec.TopologySpreadConstraints[i].LabelSelector, peers)
	}
	for _, term := range podTerms(spec.Affinity) {
		orDefault(&term.LabelSelector, peers)
	}
	if own := spec.Containers[0].SecurityContext; own != nil && ptr.Deref(own.ProcMount, "") == corev1.UnmaskedProcMount {
		spec.HostUsers = new(false)
	}
}

// Blame restates an API server's objections to the template in terms of the preset's fields. It leaves out those that
// are not about the preset's content.
func (t Trial) Blame(causes []metav1.StatusCause) []metav1.StatusCause {
	var blamed []metav1.StatusCause
	paths := slices.Sorted(maps.Keys(t.sources))
	for _, cause := range causes {
		// A path sorts after those that it starts with.
		for _, path := range slices.Backward(paths) {
			if rest, ok := strings.CutPrefix(cause.Field, path); ok {
				cause.Field = t.sources[path].String() + rest
				blamed = append(blamed, cause)
				break
			}
		}
	}
	return blamed
}
