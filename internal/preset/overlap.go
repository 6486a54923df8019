package preset

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Overlaps warns of each other preset that may select the same pods and sets a field differently. The caller passes
// only presets that can meet this one in a namespace.
func (p *Preset) Overlaps(others []*Preset) []string {
	var warnings []string
	for _, other := range others {
		if other.ID == p.ID || !p.maySharePods(other) {
			continue
		}
		where := ""
		if p.ID.IsCluster() && !other.ID.IsCluster() {
			where = " in " + other.Key().Namespace
		}
		pair := []*Preset{p, other}
		slices.SortFunc(pair, compare)
		_, conflicts := rehearse(pair)
		for _, c := range conflicts.Where(func(c Conflict) bool { return c.With != "" }) {
			warnings = append(warnings, fmt.Sprintf("in a pod%s that both select, %s conflicts with %s on %s: %s",
				where, c.Preset.Describe(), c.With.Describe(), c.Field, prospect(c)))
		}
	}
	return warnings
}

func prospect(c Conflict) string {
	switch c.Resolution {
	case Skipped:
		return c.Preset.Describe() + " will be skipped"
	case Rejected:
		return "the pod will be refused"
	default:
		return "the entry of " + c.With.Describe() + " will be kept"
	}
}

// rehearse applies presets to a pod that has nothing of its own, in a namespace with all the labels that they copy.
func rehearse(presets []*Preset) (*corev1.Pod, Conflicts) {
	namespace := labels.Set{}
	for _, p := range presets {
		for _, from := range p.Spec.FromNamespace {
			namespace[from.Label] = "the value of " + from.Label
		}
	}
	return newPass(podFor(presets), presets, namespace, newWrites()).run()
}

// podFor returns an empty pod that has the containers and volumes that the presets expect.
func podFor(presets []*Preset) *corev1.Pod {
	containers, volumes := sets.New[string](), sets.New[string]()
	for _, p := range presets {
		containers.Insert(p.Spec.Containers...)
		volumes.Insert(borrowedVolumes(p.content)...)
	}
	if len(containers) == 0 {
		containers.Insert("*")
	}
	for _, p := range presets {
		for _, added := range addedContainers(p.content) {
			containers.Delete(added.Name)
		}
		for _, volume := range p.content.Volumes {
			volumes.Delete(volume.Name)
		}
	}
	pod := &corev1.Pod{}
	// Without a label it would have no workload to be spread.
	pod.Labels = map[string]string{trialName: ""}
	for _, name := range sets.List(containers) {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: name})
	}
	for _, name := range sets.List(volumes) {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	}
	return pod
}

func (p *Preset) maySharePods(other *Preset) bool {
	if !satisfiable(p.pods, other.pods) || (p.ID.IsCluster() && other.ID.IsCluster() && !satisfiable(p.namespaces, other.namespaces)) {
		return false
	}
	a, b := p.Spec.Owner, other.Spec.Owner
	if a == nil || b == nil {
		return true
	}
	if ownerKind(a) != ownerKind(b) {
		family, known := families[a.Kind]
		otherFamily, otherKnown := families[b.Kind]
		return !known || !otherKnown || family == otherFamily
	}
	return (a.Name == "" || b.Name == "" || a.Name == b.Name) && satisfiable(p.ownerLabels, other.ownerLabels)
}

// families groups the built-in kinds that can be ancestors of the same pod.
var families = map[string]string{
	"Deployment": "Deployment", "ReplicaSet": "Deployment", "CronJob": "Job", "Job": "Job",
	"StatefulSet": "StatefulSet", "DaemonSet": "DaemonSet",
}

// satisfiable reports whether some set of labels matches both selectors. For each key it is enough to try no value,
// a value that neither mentions, and each value that they do.
func satisfiable(a, b labels.Selector) bool {
	byKey := map[string][]labels.Requirement{}
	for _, selector := range []labels.Selector{a, b} {
		requirements, _ := selector.Requirements()
		for _, r := range requirements {
			byKey[r.Key()] = append(byKey[r.Key()], r)
		}
	}
	for key, requirements := range byKey {
		candidates := []labels.Set{{}, {key: "(any other)"}}
		for _, r := range requirements {
			for _, value := range r.ValuesUnsorted() {
				candidates = append(candidates, labels.Set{key: value})
			}
		}
		all := labels.NewSelector().Add(requirements...)
		if !slices.ContainsFunc(candidates, func(set labels.Set) bool { return all.Matches(set) }) {
			return false
		}
	}
	return true
}
