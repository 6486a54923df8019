package preset

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/poddiff"
)

// Uninject estimates what an existing pod was before it got its presets, for a pod whose template is out of reach.
// What a preset adds to a blank pod is taken to be the preset's. What it replaced or rewrote cannot be restored.
func Uninject(pod *corev1.Pod, presets []*Preset, around Surroundings) *corev1.Pod {
	stamp, kept := ReadStamp(pod.Annotations), ReadConflicts(pod.Annotations).Resolved(Kept)
	blank := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: pod.Namespace, Name: pod.Name, Labels: maps.Clone(pod.Labels), OwnerReferences: pod.OwnerReferences,
	}}
	var applied []*Preset
	var added []string
	for _, p := range presets {
		if _, stamped := stamp[p.ID]; !stamped {
			continue
		}
		p = p.ForExisting(&pod.ObjectMeta, around)
		applied = append(applied, p)
		for key := range p.content.Labels {
			delete(blank.Labels, key)
		}
		for _, c := range addedContainers(p.content) {
			added = append(added, c.Name)
		}
		for _, name := range borrowedVolumes(p.content) {
			blank.Spec.Volumes = append(blank.Spec.Volumes, corev1.Volume{Name: name})
		}
	}
	own := func(containers []corev1.Container) (named []corev1.Container) {
		for _, c := range containers {
			if !slices.Contains(added, c.Name) {
				named = append(named, corev1.Container{Name: c.Name})
			}
		}
		return named
	}
	blank.Spec.InitContainers, blank.Spec.Containers = own(pod.Spec.InitContainers), own(pod.Spec.Containers)

	bare := poddiff.Undo(pod, blank, apply(blank, applied, around).Pod, kept.hasField)
	delete(bare.Annotations, v1.PresetsAnnotation)
	delete(bare.Annotations, v1.ConflictsAnnotation)
	return bare
}
