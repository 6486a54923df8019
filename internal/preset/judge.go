package preset

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodState says whether an existing pod has a preset that selects it.
type PodState string

// The states of a pod.
const (
	// Current pods have the preset as it is now.
	Current PodState = "Current"
	// Missed pods lack it.
	Missed PodState = "Missed"
	// Outdated pods have an earlier version.
	Outdated PodState = "Outdated"
	// Conflicting pods lack it because of a conflict.
	Conflicting PodState = "Conflicting"
	// Waiting pods have the last good content, because a rollout has not reached them or has stopped.
	Waiting PodState = "Waiting"
)

// Verdict is the state of a pod for one preset.
type Verdict struct {
	// Preset is the version that the pod should have.
	Preset    *Preset
	State     PodState
	Conflicts Conflicts
	// Withdrawn marks an outdated pod whose content was halted, aborted or overtaken while it was being rolled out.
	Withdrawn bool
	// Overtaken marks such a pod that no stage of the next rollout has reached. Nothing speaks against what it has.
	Overtaken bool
}

// Hint is the verdict that a pod's annotations claim. It will do until the pod has been judged, but never as a reason to act.
func (p *Preset) Hint(pod *metav1.ObjectMeta, around Surroundings) Verdict {
	p, stamp := p.ForExisting(pod, around), ReadStamp(pod.Annotations)
	verdict := Verdict{Preset: p, State: Missed, Conflicts: ReadConflicts(pod.Annotations).Of(p.ID)}
	switch hash, stamped := stamp[p.ID]; {
	case hash == p.Hash && !p.relabelled(pod.Annotations, around.Namespace):
		verdict.State = Current
	case stamped:
		verdict.State = Outdated
	case len(verdict.Conflicts) > 0:
		verdict.State = Conflicting
	}
	return verdict.inRollout(stamp)
}

// Judge gives a verdict for each preset that selects an existing pod. It runs the merge itself on the pod's spec, so a
// pod is out of date only if admission would change it.
func Judge(pod *corev1.Pod, presets []*Preset, around Surroundings) []Verdict {
	stamp, recorded := ReadStamp(pod.Annotations), ReadConflicts(pod.Annotations)
	result := apply(pod, versions(presets, func(p *Preset) *Preset { return p.ForExisting(&pod.ObjectMeta, around) }), around)
	var verdicts []Verdict
	for _, p := range result.Selected {
		if !p.Selects(&pod.ObjectMeta, around) {
			continue
		}
		verdict := Verdict{Preset: p, State: Current, Conflicts: result.Conflicts.Of(p.ID)}
		_, everApplied := stamp[p.ID]
		switch {
		case everApplied && (!stamp.Has(p) || p.relabelled(pod.Annotations, around.Namespace)):
			// What differs now is most likely the earlier version, not the pod's own.
			verdict.State, verdict.Conflicts = Outdated, nil
		case everApplied:
			verdict.Conflicts = recorded.Of(p.ID)
			if result.changedBy.Has(p.ID) {
				verdict.State = Missed
			}
		case len(verdict.Conflicts) > 0 && !result.Applied(p):
			verdict.State = Conflicting
		case result.changedBy.Has(p.ID):
			verdict.State, verdict.Conflicts = Missed, nil
		}
		verdicts = append(verdicts, verdict.inRollout(stamp))
	}
	return verdicts
}

// Settled reports whether the pod has what it should have for now.
func (v Verdict) Settled() bool { return v.State == Current || v.State == Waiting }
