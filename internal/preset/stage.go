package preset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// noContent is the hash of what a new preset has for its last good content. It is never stamped on a pod.
const noContent = "none"

// staging is what a preset with spec.rollout has besides its content.
type staging struct {
	state v1.PresetRolloutStatus
	// lastGood is the preset with that content, or nil if the rollout is complete.
	lastGood *Preset
}

// Staged returns the preset as far as its status has it rolled out. Without that, all pods get its content.
//
// Earlier is what was in force before, or nil. It matters for a change that adds spec.rollout, since no status has
// recorded the content until then.
func (p *Preset) Staged(earlier *Preset) *Preset {
	if p.Spec.Rollout == nil {
		return p
	}
	staged := *p
	staged.staging = &staging{state: p.begin(p.recorded(earlier))}
	if state := &staged.staging.state; state.Phase != v1.PresetComplete {
		staged.staging.lastGood = staged.with(state.LastGood)
	}
	return &staged
}

func (p *Preset) recorded(earlier *Preset) v1.PresetRolloutStatus {
	status := p.Object.PresetStatus()
	ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady)
	switch known := earlier != nil && earlier.Object.GetUID() == p.Object.GetUID(); {
	case status.Rollout != nil:
		return *status.Rollout
	case known && earlier.staging != nil:
		return earlier.staging.state
	case known:
		return earlier.Completed(v1.PresetRolloutStatus{})
	case ready != nil && ready.Reason != v1.ReasonInvalid:
		// It was in force with content that nobody remembers. To take it for new would withhold it from most pods.
		return p.Completed(v1.PresetRolloutStatus{})
	}
	return v1.PresetRolloutStatus{}
}

// begin gives content that the status does not know of to nobody, until the operator has chosen the first stage.
func (p *Preset) begin(state v1.PresetRolloutStatus) v1.PresetRolloutStatus {
	if state.Revision == p.Hash {
		return state
	}
	state.Withdrawn = Withdraw(state)
	if state.LastGoodRevision == p.Hash {
		return p.Completed(state)
	}
	return p.Restarted(state)
}

// Restarted returns the state of a rollout of the preset's content that has yet to enter its first stage.
func (p *Preset) Restarted(state v1.PresetRolloutStatus) v1.PresetRolloutStatus {
	return v1.PresetRolloutStatus{
		Phase: v1.PresetProgressing, Revision: p.Hash, LastGood: state.LastGood, LastGoodRevision: state.LastGoodRevision, Request: state.Request,
		Withdrawn: slices.DeleteFunc(slices.Clone(state.Withdrawn), func(hash string) bool { return hash == p.Hash }),
	}
}

// Completed returns the state in which the preset's content is the last good one.
func (p *Preset) Completed(state v1.PresetRolloutStatus) v1.PresetRolloutStatus {
	state = p.Restarted(state)
	state.Phase, state.LastGood, state.LastGoodRevision = v1.PresetComplete, &p.Spec.Injection, p.Hash
	return state
}

// Withdraw returns the withdrawn revisions once that of a rollout has joined them.
func Withdraw(state v1.PresetRolloutStatus) []string {
	if state.Phase != v1.PresetProgressing {
		return state.Withdrawn
	}
	all := append(slices.Clip(state.Withdrawn), state.Revision)
	return all[max(0, len(all)-v1.MaxWithdrawnRevisions):]
}

// with returns the version of the preset that has other content. All else, such as its selectors, is as in the spec.
func (p *Preset) with(content *v1.Injection) *Preset {
	object, _ := p.Object.DeepCopyObject().(v1.Preset)
	object.PresetSpec().Injection = *cmp.Or(content, &v1.Injection{})
	version, _ := Compile(object)
	if version == nil {
		// It was valid for an earlier release, or somebody else has written the status.
		return p.with(nil)
	}
	if content == nil {
		version.Hash = noContent
	}
	version.of = p
	return version
}

// InPlaceOf returns what stays in force for an invalid preset: its last good content, or nil if it has none.
func InPlaceOf(invalid v1.Preset) *Preset {
	state := invalid.PresetStatus().Rollout
	if state == nil || state.LastGood == nil {
		return nil
	}
	object, _ := invalid.DeepCopyObject().(v1.Preset)
	object.PresetSpec().Injection, object.PresetSpec().Rollout = *state.LastGood, nil
	p, _ := Compile(object)
	return p
}

// Rollout returns the state of a staged preset, or nil. It takes the object as it is now, which the preset must be,
// because the part of the status that admission does not go by changes without a new Preset.
func (p *Preset) Rollout(object v1.Preset) *v1.PresetRolloutStatus {
	if p.staging == nil {
		return nil
	}
	return new(p.begin(*cmp.Or(object.PresetStatus().Rollout, &p.staging.state)))
}

// Withdrew reports whether a pod has content of the preset that was halted, aborted or overtaken.
func (p *Preset) Withdrew(stamp Stamp) bool {
	return p.staging != nil && slices.Contains(p.staging.state.Withdrawn, stamp[p.ID])
}

// LastGood returns the preset with that content. It is the preset itself unless a rollout is under way or has stopped.
func (p *Preset) LastGood() *Preset {
	if p.staging == nil {
		return p
	}
	return cmp.Or(p.staging.lastGood, p)
}

// IsNothing reports whether this is the last good content of a new preset.
func (p *Preset) IsNothing() bool { return p.Hash == noContent }

// Soak returns how long a stage must stay healthy.
func (p *Preset) Soak() time.Duration {
	return cmp.Or(p.Spec.Rollout.Soak, &metav1.Duration{Duration: 5 * time.Minute}).Duration
}

func (p *Preset) progressing() bool {
	return p.staging != nil && p.staging.state.Phase == v1.PresetProgressing
}

// sameStage reports whether two statuses give all pods the same content.
func sameStage(a, b *v1.PresetRolloutStatus) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Phase == b.Phase && a.Revision == b.Revision && a.LastGoodRevision == b.LastGoodRevision && a.Share == b.Share &&
		a.StartTime.Equal(b.StartTime) && slices.Equal(a.Withdrawn, b.Withdrawn)
}

// ForNew returns the version of the preset that a new pod gets.
func (p *Preset) ForNew(pod *metav1.ObjectMeta, around Surroundings) *Preset {
	if lastGood := p.LastGood(); lastGood == p || (lastGood.IsNothing() && p.isRequiredBy(pod)) {
		return p
	}
	return p.byStage(pod, around)
}

// ForExisting returns the version that a pod is judged by. One that has the new content ahead of its stage, as after a
// restore from a backup, may keep it. One that requires a new preset and is older waits for its stage like any other.
func (p *Preset) ForExisting(pod *metav1.ObjectMeta, around Surroundings) *Preset {
	if p.LastGood() == p {
		return p
	}
	switch hash, stamped := ReadStamp(pod.Annotations)[p.ID]; {
	case hash == p.Hash && p.progressing():
		return p
	case stamped:
		return p.ForNew(pod, around)
	}
	return p.byStage(pod, around)
}

func (p *Preset) byStage(pod *metav1.ObjectMeta, around Surroundings) *Preset {
	if p.progressing() && around.LastGoodOf != p.ID {
		share := p.staging.state.Share
		if workload, known := StagedAs(pod, around.Ancestors); share.Size >= Ranks || (known && RankOf(p.ID, workload).In(share)) {
			return p
		}
	}
	return p.LastGood()
}

func (p *Preset) isRequiredBy(pod *metav1.ObjectMeta) bool {
	return p.Spec.Required || slices.ContainsFunc(strings.Split(pod.Annotations[v1.RequiresAnnotation], ","), func(entry string) bool {
		return ID(strings.TrimSpace(entry)) == p.ID
	})
}

// versions returns the very slice unless some preset has two versions.
func versions(presets []*Preset, choose func(*Preset) *Preset) []*Preset {
	if !slices.ContainsFunc(presets, func(p *Preset) bool { return p.LastGood() != p }) {
		return presets
	}
	chosen := make([]*Preset, len(presets))
	for i, p := range presets {
		chosen[i] = choose(p)
	}
	return chosen
}

// inRollout adds to a verdict what follows from the preset's rollout.
func (v Verdict) inRollout(stamp Stamp) Verdict {
	v.Withdrawn = v.State == Outdated && cmp.Or(v.Preset.of, v.Preset).Withdrew(stamp)
	v.Overtaken = v.Withdrawn && v.Preset.of != nil && !stamp.Has(v.Preset.of)
	// Only content that has been withdrawn is worth taking out of a pod for the sake of none.
	if v.Preset.of != nil && (v.State == Current || (v.Preset.IsNothing() && !v.Withdrawn)) {
		v.State = Waiting
	}
	return v
}

// attempt is an entry for the stamp of repair's rollout, which tells one staged rollout of some content from the next.
func (p *Preset) attempt() (ID, string) {
	if !p.progressing() || p.staging.state.StartTime == nil {
		return "", ""
	}
	return p.ID + ":since", strconv.FormatInt(p.staging.state.StartTime.Unix(), 10)
}

// NoteRollout makes the stamp that of a rollout by repair for the sake of a preset.
func (s Stamp) NoteRollout(p *Preset) {
	// No pod is stamped with it, and yet a rollout for its sake must be told from none.
	if p.IsNothing() {
		s[p.ID] = p.Hash
	}
	if key, since := p.attempt(); key != "" {
		s[key] = since
	}
}

// RolledOut takes the stamp of a rollout by repair. Content that is tried again after a halt has not been rolled out:
// it needs another rollout, since an eviction would give up a working pod for an unproven one.
func (s Stamp) RolledOut(p *Preset) bool {
	key, since := p.attempt()
	return s.Has(p) && s[key] == since
}

// putOnProbation gates a pod that repair's rollout starts with unproven content. A container without a readiness probe
// is ready until it crashes, and by then the rollout would have stopped the old pods.
func putOnProbation(pod *corev1.Pod, selected []*Preset) {
	gate := corev1.PodReadinessGate{ConditionType: v1.ProbationGate}
	unproven := func(p *Preset) bool {
		return p.progressing() && ParseStamp(pod.Annotations[v1.RolloutAnnotation]).Has(p)
	}
	if slices.ContainsFunc(selected, unproven) && pod.Labels[v1.RunLabel] == "" && metav1.GetControllerOfNoCopy(pod) != nil &&
		!slices.Contains(pod.Spec.ReadinessGates, gate) {
		pod.Spec.ReadinessGates = append(pod.Spec.ReadinessGates, gate)
	}
}

func (c *checker) rollout(rollout *v1.PresetRollout) {
	if rollout == nil {
		return
	}
	path := specPath.Child("rollout")
	if len(rollout.Stages) == 0 {
		c.add(field.Required(path.Child("stages"), "give shares of the workloads in percent, such as [10, 50, 100]"))
	}
	for i, percent := range rollout.Stages {
		if percent < 1 || percent > 100 {
			c.add(field.Invalid(path.Child("stages").Index(i), percent, "must be from 1 to 100"))
		} else if i > 0 && percent <= rollout.Stages[i-1] {
			c.add(field.Invalid(path.Child("stages").Index(i), percent, "must be greater than the stage before, which it includes"))
		}
	}
	if rollout.Soak != nil && rollout.Soak.Duration < 0 {
		c.add(field.Invalid(path.Child("soak"), rollout.Soak.Duration.String(), "must not be negative"))
	}
}
