package impact

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

// Action is what applying a preset would do to the stored one.
type Action string

// The actions.
const (
	Create    Action = "Create"
	Update    Action = "Update"
	Unchanged Action = "Unchanged"
)

// Edit is one preset of the files, set against the stored one.
type Edit struct {
	Action Action
	// Preset is as it would be in force. If that takes a rollout, it is as at the end of it.
	Preset *preset.Preset
	// Staged means that a rollout would begin.
	Staged bool
}

// EditOf takes the stored object and the preset that is in force for it. Either may be nil. The file's spec replaces the
// stored one whole.
func EditOf(fromFile *preset.Preset, stored v1.Preset, inForce *preset.Preset, now time.Time) Edit {
	object, _ := fromFile.Object.DeepCopyObject().(v1.Preset)
	// A file that was exported from a cluster has these too.
	object.SetCreationTimestamp(metav1.NewTime(now))
	*object.PresetStatus() = v1.PresetStatus{}
	edit := Edit{Action: Create}
	if stored != nil {
		if old, _ := preset.Compile(stored); old != nil && sameSpec(old, fromFile) {
			return Edit{Action: Unchanged, Preset: fromFile}
		}
		edit.Action = Update
		object.SetUID(stored.GetUID())
		object.SetCreationTimestamp(stored.GetCreationTimestamp())
		stored.PresetStatus().DeepCopyInto(object.PresetStatus())
	}
	edit.Preset, _ = preset.Compile(object)

	staged := edit.Preset.Staged(inForce)
	state, was := staged.Rollout(staged.Object), object.PresetStatus().Rollout
	edit.Staged = state != nil && state.Phase == v1.PresetProgressing && (was == nil || was.Revision != state.Revision)
	if !edit.Staged {
		// The content is not new, so a rollout that is under way or has halted stays where it is.
		edit.Preset = staged
	}
	return edit
}

// sameSpec sees through the defaults that the API server fills in.
func sameSpec(a, b *preset.Preset) bool {
	settings := func(p *preset.Preset) v1.ClusterPodPresetSpec {
		spec := *p.Spec
		spec.Injection, spec.OnConflict = v1.Injection{}, cmp.Or(spec.OnConflict, v1.ConflictSkip)
		spec.Repair.Missed, spec.Repair.Outdated = p.RepairPolicy(preset.Missed), p.RepairPolicy(preset.Outdated)
		return v1.ClusterPodPresetSpec{NamespaceSelector: preset.NamespaceSelector(p.Object), PodPresetSpec: spec}
	}
	// An empty list of opt-outs allows none, while no list means the default ones.
	sameOptOuts := (a.Spec.ExcludeAnnotations == nil) == (b.Spec.ExcludeAnnotations == nil)
	return a.Hash == b.Hash && sameOptOuts && equality.Semantic.DeepEqual(settings(a), settings(b))
}
