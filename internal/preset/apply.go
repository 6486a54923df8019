package preset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Result is what presets make of a pod.
type Result struct {
	// Pod is the pod with the presets applied. It is the original if no preset selects it.
	Pod *corev1.Pod
	// Selected has the presets that select the pod, in order, whether or not they could be applied.
	Selected  []*Preset
	Conflicts Conflicts
	// Warnings are about surprises other than conflicts.
	Warnings []Warning

	// unmet has the reasons to refuse the pod other than conflicts.
	unmet     []string
	changedBy sets.Set[ID]
}

// Warning is something about a preset and a pod that their authors should know.
type Warning struct {
	Preset  *Preset
	Message string
	// UnknownOwner is set if the preset was left out because an owner could not be read.
	UnknownOwner error
}

// Messages returns the conflicts and the warnings, for whoever creates the pod.
func (r Result) Messages() []string {
	messages := r.Conflicts.Messages()
	for _, warning := range r.Warnings {
		messages = append(messages, warning.Message)
	}
	return messages
}

// Applied reports whether a selected preset is in the resulting pod.
func (r Result) Applied(p *Preset) bool {
	conflicts := r.Conflicts.Of(p.ID)
	return len(conflicts.Resolved(Skipped)) == 0 && len(conflicts.Resolved(Rejected)) == 0
}

// Refusal says why the pod must not be admitted. It is empty if it may be.
func (r Result) Refusal() string {
	return strings.Join(append(r.Conflicts.Resolved(Rejected).Messages(), r.unmet...), "; ")
}

// Apply merges into a copy of the pod every preset that selects it, in whatever order they are listed.
//
// A preset can add a label that another selects, or a volume that another mounts. So passes are repeated until one
// changes nothing, which also makes a second call on the result change nothing.
func Apply(pod *corev1.Pod, presets []*Preset, around Surroundings) Result {
	result := apply(pod, versions(presets, func(p *Preset) *Preset { return p.ForNew(&pod.ObjectMeta, around) }), around)
	putOnProbation(result.Pod, result.Selected)
	return result
}

func apply(pod *corev1.Pod, presets []*Preset, around Surroundings) Result {
	written := newWrites()
	result := Result{Pod: pod, changedBy: written.presets}
	own := SelectedBy(&pod.ObjectMeta)
	near := nearTo(own, pod.Annotations, presets)
	// Each preset takes a pass to be stamped, and at most one more for what later ones have made possible. The bound is only a guard.
	for range 2*len(presets) + 2 {
		result.Selected = selectPresets(&result.Pod.ObjectMeta, near, around)
		if len(result.Selected) == 0 && result.Pod == pod {
			break
		}
		before := result.Pod
		result.Pod, result.Conflicts = newPass(before, result.Selected, around.Namespace, written).run()
		if equal(before, result.Pod) {
			break
		}
		if now := SelectedBy(&result.Pod.ObjectMeta); !maps.Equal(own, now) {
			own, near = now, nearTo(now, result.Pod.Annotations, presets)
		}
	}

	written.rewriteImages(result.Pod)
	result.Warnings = written.warnings
	if len(written.env) > 0 {
		for c := range allContainers(result.Pod) {
			result.Warnings = append(result.Warnings, orderEnv(c, written.env)...)
		}
	}
	for _, p := range result.Selected {
		if warning := p.unmatchedContainers(result.Pod); warning != "" {
			result.Warnings = append(result.Warnings, Warning{Preset: p, Message: warning})
		}
	}
	for _, p := range near {
		switch unknown := p.UnknownOwner(&result.Pod.ObjectMeta, around); {
		case unknown == nil:
		case p.Spec.Required:
			result.unmet = append(result.unmet, fmt.Sprintf("%s is required and may select the pod, but %v", p.ID.Describe(), unknown))
		default:
			result.Warnings = append(result.Warnings, Warning{Preset: p, Message: fmt.Sprintf("%s was not applied, because %v", p.ID.Describe(), unknown), UnknownOwner: unknown})
		}
	}
	result.unmet = append(result.unmet, result.unmetRequirements(presets, around)...)
	return result
}

// nearTo returns the presets that may bear on a pod for as long as its labels stay. There may be thousands of others,
// which are not to be looked at again in each pass.
func nearTo(own labels.Set, annotations map[string]string, presets []*Preset) (near []*Preset) {
	stamp, matches := ReadStamp(annotations), Matcher(own)
	for _, p := range presets {
		if matches(p) || (len(stamp) > 0 && stamp.Has(p)) {
			near = append(near, p)
		}
	}
	return near
}

// selectPresets returns the presets for a pod, in order. One that was applied stays selected even if a label that
// presets added has since put the pod outside its selector.
func selectPresets(pod *metav1.ObjectMeta, presets []*Preset, around Surroundings) []*Preset {
	stamp := ReadStamp(pod.Annotations)
	setByPreset := func(key string) bool {
		return slices.ContainsFunc(presets, func(p *Preset) bool {
			return stamp.Has(p) && p.setsLabel(key, pod.Labels[key], around.Namespace)
		})
	}
	var selected []*Preset
	own := SelectedBy(pod)
	for _, p := range presets {
		matches := p.MatchesLabels(own) || (stamp.Has(p) && p.matchesLabelsExcept(own, setByPreset))
		if matches && p.selectsButForLabels(pod, around) {
			selected = append(selected, p)
		}
	}
	slices.SortFunc(selected, compare)
	return selected
}

func (p *Preset) unmatchedContainers(pod *corev1.Pod) string {
	for c := range allContainers(pod) {
		if targets(&p.Spec.Injection, c.Name) {
			return ""
		}
	}
	return fmt.Sprintf("%s configures no container: the pod has none named %s",
		p.ID.Describe(), strings.Join(p.Spec.Containers, " or "))
}
