// Package impact works out what a change to presets would do to one workload: to its new pods, and to those that run.
// It is pure, and decides nothing itself: it runs admission's merge and repair's plan with the presets before and after.
package impact

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/poddiff"
	"github.com/podsteward/podsteward/internal/preset"
)

// Proposal is the presets that cover one namespace, as they are and as they would be.
type Proposal struct {
	Live, Proposed []*preset.Preset
	// Changed has those that are new or differ.
	Changed sets.Set[preset.ID]
}

// Effect is how a workload's new pods would differ. It names no workload, so those that change alike have equal ones.
type Effect struct {
	Presets []Move           `json:"presets,omitempty"`
	Fields  []poddiff.Change `json:"fields,omitempty"`
	// Conflicts and Warnings are the new ones, and Resolved has the conflicts and the refusal that would end.
	Conflicts []string `json:"conflicts,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	Resolved  []string `json:"resolved,omitempty"`
}

// IsZero reports whether new pods would be as they are today.
func (e Effect) IsZero() bool {
	return len(e.Presets)+len(e.Fields)+len(e.Conflicts)+len(e.Warnings)+len(e.Resolved) == 0
}

// Move is a preset that new pods would get, get another version of, or lose.
type Move struct {
	Preset preset.ID `json:"preset"`
	Change MoveKind  `json:"change"`
	// KnockOn marks a preset that is not itself changed.
	KnockOn bool `json:"knockOn,omitempty"`
}

// MoveKind says which.
type MoveKind string

// The kinds of move.
const (
	Added   MoveKind = "Added"
	Updated MoveKind = "Updated"
	// Dropped is for a preset that no longer selects the pods, and Skipped for one that does and has a conflict.
	Dropped MoveKind = "Dropped"
	Skipped MoveKind = "Skipped"
)

// Outcome is what admission makes of a workload's new pod.
type Outcome struct {
	Effect
	// Refusal is set if the presets would refuse a pod that they admit today.
	Refusal       string
	Before, After preset.Result
}

// OnNewPod takes the pod as its controller would create it.
func (p Proposal) OnNewPod(pod *corev1.Pod, around preset.Surroundings) Outcome {
	o := Outcome{Before: preset.Apply(pod, p.Live, around), After: preset.Apply(pod, p.Proposed, around)}
	o.Conflicts = without(o.After.Conflicts.Messages(), o.Before.Conflicts.Messages())
	o.Resolved = without(o.Before.Conflicts.Messages(), o.After.Conflicts.Messages())
	switch was, is := o.Before.Refusal(), o.After.Refusal(); {
	case is != "" && was == "":
		o.Refusal = is
	case is == "" && was != "":
		o.Resolved = append(without(o.Resolved, o.Before.Conflicts.Resolved(preset.Rejected).Messages()), "the pod is no longer refused: "+was)
	}
	if o.After.Refusal() != "" {
		// There would be no pod to compare.
		return o
	}
	for _, warning := range without(warningsOf(o.After), warningsOf(o.Before)) {
		o.Warnings = append(o.Warnings, mask.Text(warning))
	}
	o.Presets = p.moves(o.Before, o.After)
	if !equality.Semantic.DeepEqual(o.Before.Pod, o.After.Pod) {
		o.Fields = poddiff.Generalize(poddiff.Between(withoutRecords(o.Before.Pod), withoutRecords(o.After.Pod)), &pod.Spec)
	}
	return o
}

func (p Proposal) moves(before, after preset.Result) (moves []Move) {
	was, is := preset.ReadStamp(before.Pod.Annotations), preset.ReadStamp(after.Pod.Annotations)
	for _, id := range sets.List(sets.KeySet(was).Union(sets.KeySet(is))) {
		move := Move{Preset: id, KnockOn: !p.Changed.Has(id)}
		switch {
		case was[id] == is[id]:
			continue
		case was[id] == "":
			move.Change = Added
		case is[id] != "":
			move.Change = Updated
		case len(after.Conflicts.Of(id)) > 0:
			move.Change = Skipped
		default:
			move.Change = Dropped
		}
		moves = append(moves, move)
	}
	return moves
}

// withoutRecords leaves out podsteward's own bookkeeping, which the rest of an Effect says better.
func withoutRecords(pod *corev1.Pod) *corev1.Pod {
	bare := *pod
	bare.Annotations = maps.Clone(pod.Annotations)
	delete(bare.Annotations, v1.PresetsAnnotation)
	delete(bare.Annotations, v1.ConflictsAnnotation)
	bare.Spec.ReadinessGates = slices.DeleteFunc(slices.Clone(pod.Spec.ReadinessGates), func(gate corev1.PodReadinessGate) bool {
		return gate.ConditionType == v1.ProbationGate
	})
	return &bare
}

func warningsOf(result preset.Result) (messages []string) {
	for _, warning := range result.Warnings {
		if warning.UnknownOwner == nil {
			messages = append(messages, warning.Message)
		}
	}
	return messages
}

func without(messages, others []string) (left []string) {
	for _, message := range messages {
		if !slices.Contains(others, message) {
			left = append(left, message)
		}
	}
	return left
}
