package preset

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

// A merger merges one preset into a draft of the pod. Nothing reaches the pass before commit, so a preset is applied
// wholly or not at all.
type merger struct {
	pass    *pass
	preset  *Preset
	ports   cloudsql.Ports
	content *v1.Injection
	draft   *corev1.Pod
	// stamped means that this version of the preset was applied to the pod before.
	stamped bool
	// quiet makes the merger fill gaps and leave differences alone, unreported.
	quiet bool
	// blocked means that the preset cannot work in this pod, whatever is kept or overridden.
	blocked bool

	conflicts         Conflicts
	claimed           []string
	injected          []string
	front             []string
	writtenEnv        []string
	writtenContainers []string
	writtenVolumes    []string
	warnings          []string
	wrote             bool
}

func newMerger(s *pass, p *Preset) *merger {
	return &merger{
		pass:    s,
		preset:  p,
		draft:   s.pod.DeepCopy(),
		stamped: s.stamp.Has(p),
		front:   slices.Clone(s.front),
	}
}

func (m *merger) merge() {
	m.ports = m.allocatePorts()
	m.content = m.preset.expand(m.ports)
	expandNamespace(m.content, m.pass.namespace)
	m.mergePodFields()
	m.addContainers()
	var own []container
	for c := range allContainers(m.draft) {
		if targets(m.content, c.Name) && !m.isInjected(c.Name) {
			m.configure(c)
			own = append(own, c)
			m.checkAppends(c)
			m.defaultCommand(c)
		}
	}
	m.mergeSecurity(m.content.SecurityContext, own...)
	m.checkRewrites()
	m.requireStart()
	m.requireVolumes()
}

// configureInjected configures the containers that presets added, once they are all there. What such a container's
// own definition says is more specific than what a preset says for all containers, so it stays and is no conflict.
func (m *merger) configureInjected() {
	m.draft, m.quiet = m.pass.pod, true
	for c := range allContainers(m.draft) {
		if targets(m.content, c.Name) && m.isInjected(c.Name) {
			m.wrote = false
			m.configure(c)
			m.mergeSecurity(nil, c)
			m.noteChange(c, m.wrote)
		}
	}
	for _, field := range m.writtenEnv {
		m.pass.written.env[field] = m.preset
	}
}

// noteChange counts a change to a container as one that the pod lacked, unless the container is new as well.
func (m *merger) noteChange(c container, changed bool) {
	if changed && !m.pass.written.containers.Has(c.Name) {
		m.pass.written.presets.Insert(m.preset.ID)
	}
}

func (m *merger) isInjected(name string) bool {
	return m.pass.injected.Has(name) || slices.Contains(m.injected, name)
}

// leftOut says whether the draft must be thrown away, and what becomes of the conflicts then.
func (m *merger) leftOut() (Resolution, bool) {
	skipped := Skipped
	if m.preset.Spec.Required {
		skipped = Rejected
	}
	switch policy := m.preset.Spec.OnConflict; {
	case len(m.conflicts) == 0:
		return "", false
	case policy == v1.ConflictReject:
		return Rejected, true
	case m.blocked:
		return skipped, true
	case policy == v1.ConflictKeep, policy == v1.ConflictOverride:
		return "", false
	default:
		// What was applied before cannot be taken back, so it is too late to skip.
		return skipped, !m.stamped
	}
}

func (m *merger) block(conflict Conflict) {
	conflict.Preset = m.preset.ID
	m.conflicts, m.blocked = append(m.conflicts, conflict), true
}

// yieldTo records a conflict with a field that stays, even under Override.
func (m *merger) yieldTo(field string) {
	if !m.quiet {
		m.conflicts = append(m.conflicts, Conflict{Preset: m.preset.ID, With: m.pass.claimant(field), Field: field, Resolution: Kept})
	}
}

func (m *merger) commit() {
	s := m.pass
	m.recordNamespace()
	s.pod, s.front = m.draft, m.front
	if !m.preset.IsNothing() {
		s.stamp[m.preset.ID] = m.preset.Hash
	}
	s.injected.Insert(m.injected...)
	s.written.containers.Insert(m.writtenContainers...)
	s.written.volumes = append(s.written.volumes, m.writtenVolumes...)
	for _, warning := range m.warnings {
		s.written.warn(m.preset, warning)
	}
	if len(m.content.ImageRewrites) > 0 {
		s.written.rewriters = append(s.written.rewriters, m.preset)
	}
	if m.wrote {
		s.written.presets.Insert(m.preset.ID)
	}
	for _, field := range m.claimed {
		if _, taken := s.claims[field]; !taken {
			s.claims[field] = m.preset.ID
		}
	}
}

// finding is what the pod has where a preset wants to write.
type finding int

const (
	absent finding = iota
	// filledIn is what the API server put there for want of anything else.
	filledIn
	same
	different
	// untouchable is different, and must stay even under Override.
	untouchable
)

func examineValue[T any](have, want *T) finding {
	switch {
	case have == nil:
		return absent
	case equal(have, want):
		return same
	default:
		return different
	}
}

// settle decides whether the preset's entry is written, and records a conflict if there is one.
func (m *merger) settle(field string, found finding) (write bool) {
	earlier, claimed := m.pass.claims[field]
	if found == absent || found == same || (found == filledIn && !claimed) {
		m.claimed = append(m.claimed, field)
		m.wrote = m.wrote || found != same
		return found != same
	}
	if m.quiet {
		return false
	}
	conflict := Conflict{Preset: m.preset.ID, With: earlier, Field: field, Resolution: Kept}
	if m.preset.Spec.OnConflict == v1.ConflictOverride && found == different && !claimed {
		conflict.Resolution, m.wrote = Overridden, true
		m.claimed = append(m.claimed, field)
	}
	m.conflicts = append(m.conflicts, conflict)
	return conflict.Resolution == Overridden
}

// A listRule says how the entries of one kind of list are identified and compared.
type listRule[T any] struct {
	key func(T) string
	// withDefaults returns a copy as the API server would complete it. It may be nil.
	withDefaults func(T) T
	// filledIn recognises an entry that the API server added. It may be nil.
	filledIn func(T) bool
	// atFront puts new entries before the existing ones.
	atFront bool
}

func (r listRule[T]) examine(list []T, want T) finding {
	key := r.key(want)
	// Where a list may repeat a key, the last entry is the one in force.
	for _, have := range slices.Backward(list) {
		switch {
		case r.key(have) != key:
			continue
		case equal(have, want), r.withDefaults != nil && equal(r.withDefaults(have), r.withDefaults(want)):
			return same
		case r.filledIn != nil && r.filledIn(have):
			return filledIn
		default:
			return different
		}
	}
	return absent
}

// mergeList returns the fields of the entries that it wrote.
func mergeList[T any](m *merger, path string, list *[]T, wanted []T, rule listRule[T]) (written []string) {
	front := 0
	for _, want := range wanted {
		key := rule.key(want)
		field := entryField(path, key)
		found := rule.examine(*list, want)
		write := m.settle(field, found)
		if !write {
			continue
		}
		written = append(written, field)
		switch {
		case found != absent:
			for i, have := range *list {
				if rule.key(have) == key {
					(*list)[i] = want
				}
			}
		case rule.atFront:
			*list = slices.Insert(*list, front, want)
			front++
		default:
			*list = append(*list, want)
		}
	}
	return written
}

// mergeMap takes a different value as the given finding.
func (m *merger) mergeMap(path string, target *map[string]string, wanted map[string]string, ifDifferent finding) {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		found := ifDifferent
		if have, ok := (*target)[key]; !ok {
			found = absent
		} else if have == wanted[key] {
			found = same
		}
		write := m.settle(entryField(path, key), found)
		if write {
			if *target == nil {
				*target = map[string]string{}
			}
			(*target)[key] = wanted[key]
		}
	}
}

func entryField(path, key string) string { return path + "[" + key + "]" }

// equal compares as Kubernetes does: 1000m is 1, and empty is absent. The plain comparison is a fast path.
func equal[T any](a, b T) bool { return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b) }
