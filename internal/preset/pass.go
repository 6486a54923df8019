package preset

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// writes collects what the passes of one call have written.
type writes struct {
	// env holds the fields of the variables, which may be moved, and who wrote them.
	env map[string]*Preset
	// containers holds the names of those that were added or replaced.
	containers sets.Set[string]
	// volumes holds their fields likewise.
	volumes []string
	// presets holds those that had something to add to the pod as it came. Configuring another's sidecar does not count.
	presets sets.Set[ID]
	// rewriters holds the presets with image rewrites that the latest pass has applied.
	rewriters []*Preset
	// warnings are about what was written.
	warnings []Warning
}

func newWrites() *writes {
	return &writes{env: map[string]*Preset{}, containers: sets.New[string](), presets: sets.New[ID]()}
}

func (w *writes) warn(p *Preset, message string) {
	w.warnings = append(w.warnings, Warning{Preset: p, Message: message})
}

// A pass applies each selected preset once. All that it knows of earlier passes it reads from the pod, so a pass in
// this call, a reinvocation by the API server and a pod restored from a backup are all the same to it.
type pass struct {
	pod       *corev1.Pod
	presets   []*Preset
	namespace labels.Set
	stamp     Stamp
	recorded  Conflicts
	// claims holds, for each field that a preset set or agrees with, the first such preset.
	claims map[string]ID
	// injected holds the names of the containers that presets added.
	injected sets.Set[string]
	// front holds the names of those that this pass put before the pod's own.
	front   []string
	written *writes
}

func newPass(pod *corev1.Pod, presets []*Preset, namespace labels.Set, written *writes) *pass {
	s := &pass{
		pod:       pod.DeepCopy(),
		presets:   presets,
		namespace: namespace,
		stamp:     ReadStamp(pod.Annotations),
		recorded:  ReadConflicts(pod.Annotations),
		claims:    map[string]ID{},
		injected:  sets.New[string](),
		written:   written,
	}
	for _, p := range presets {
		if _, stamped := s.stamp[p.ID]; !stamped {
			continue
		}
		kept := s.recorded.Of(p.ID).Resolved(Kept)
		for _, added := range addedContainers(p.content) {
			if c, ok := findContainer(pod, added.Name); ok && !kept.hasField(c.field()) {
				s.injected.Insert(added.Name)
			}
		}
	}
	return s
}

func (s *pass) run() (*corev1.Pod, Conflicts) {
	var conflicts Conflicts
	var applied []*merger
	s.written.rewriters = nil
	for _, p := range s.presets {
		m := newMerger(s, p)
		m.merge()
		if resolution, leftOut := m.leftOut(); leftOut {
			conflicts = append(conflicts, s.explainLeftOut(m, resolution).bounded()...)
			continue
		}
		if m.stamped {
			// An override leaves nothing to find a second time.
			m.conflicts = append(m.conflicts, s.recorded.Of(p.ID).Resolved(Overridden)...)
		}
		conflicts = append(conflicts, m.conflicts.bounded()...)
		m.commit()
		applied = append(applied, m)
	}
	for _, m := range applied {
		m.configureInjected()
	}
	for _, m := range applied {
		m.appendToAll()
	}
	s.keepDefaultContainer()
	setAnnotation(s.pod, v1.PresetsAnnotation, s.stamp.String())
	setAnnotation(s.pod, v1.ConflictsAnnotation, conflicts.encode())
	return s.pod, conflicts
}

// explainLeftOut gives the conflicts of a preset that is not applied. By a later pass it may also disagree with presets
// that came after it, which is an effect and not a cause, so the first reasons stand for as long as they hold.
func (s *pass) explainLeftOut(m *merger, resolution Resolution) Conflicts {
	reasons := s.recorded.Of(m.preset.ID).Resolved(resolution).Where(func(c Conflict) bool {
		return m.conflicts.hasField(c.Field)
	})
	if len(reasons) > 0 {
		return reasons
	}
	for i := range m.conflicts {
		m.conflicts[i].Resolution = resolution
	}
	return m.conflicts
}

// claimant returns the preset that set a field or added the container that it is in, if one did.
func (s *pass) claimant(field string) ID {
	entry, _, _ := strings.Cut(field, "]")
	return cmp.Or(s.claims[field], s.claims[entry+"]"])
}

func setAnnotation(pod *corev1.Pod, key, value string) {
	if value == "" {
		delete(pod.Annotations, key)
		return
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
}
