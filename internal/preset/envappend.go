package preset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Values are appended when all presets have set their variables, so that it does not matter which comes first.

func separatorOf(a v1.EnvAppend) string { return cmp.Or(a.Separator, " ") }

// variable returns the entry that is in force, or nil.
func (c container) variable(name string) *corev1.EnvVar {
	for i, v := range slices.Backward(c.Env) {
		if v.Name == name {
			return &c.Env[i]
		}
	}
	return nil
}

func (c container) variableField(name string) string { return entryField(c.field()+".env", name) }

// checkAppends makes it a conflict if a variable's value is not in the pod, and keeps later presets from making it so.
func (m *merger) checkAppends(c container) {
	for _, a := range m.content.EnvAppend {
		if v := c.variable(a.Name); v != nil && v.ValueFrom != nil {
			m.yieldTo(c.variableField(a.Name))
		} else {
			m.claimed = append(m.claimed, c.variableField(a.Name)+".value")
		}
	}
}

func (m *merger) appendToAll() {
	if len(m.content.EnvAppend) == 0 {
		return
	}
	for c := range allContainers(m.pass.pod) {
		if targets(m.content, c.Name) {
			m.noteChange(c, m.appendEnv(c))
		}
	}
}

// appendEnv reports whether it changed the container.
func (m *merger) appendEnv(c container) (wrote bool) {
	for _, a := range m.content.EnvAppend {
		v, field := c.variable(a.Name), c.variableField(a.Name)
		if v != nil && (v.ValueFrom != nil || m.pass.holds(v.Value, a)) {
			continue
		}
		// If another preset has just written the variable, it is that one which the pod lacked.
		wrote = wrote || !m.stamped || m.pass.written.env[field] == nil
		if v == nil || len(references(a.Value)) > 0 {
			m.pass.written.env[field] = m.preset
		}
		switch {
		case v == nil:
			c.Env = append(c.Env, corev1.EnvVar{Name: a.Name, Value: a.Value})
			m.warnOfHiding(c, a.Name)
		case v.Value == "":
			v.Value = a.Value
		default:
			v.Value += separatorOf(a) + a.Value
		}
	}
	return wrote
}

func (m *merger) warnOfHiding(c container, name string) {
	if slices.ContainsFunc(c.EnvFrom, func(source corev1.EnvFromSource) bool { return strings.HasPrefix(name, source.Prefix) }) {
		m.pass.written.warn(m.preset, fmt.Sprintf(`%s sets %s, which hides any value from envFrom: in the container's env, set it to "$(%s)" to keep that, or to "" if there is none`,
			m.preset.ID.Describe(), c.variableField(name), name))
	}
}

// appendsTo returns what the selected presets append to a variable.
func (s *pass) appendsTo(name string) (appends []v1.EnvAppend) {
	for _, p := range s.presets {
		for _, a := range p.Spec.EnvAppend {
			if a.Name == name {
				appends = append(appends, a)
			}
		}
	}
	return appends
}

// holds reports whether a list has an item whole. Presets may differ on the separator, so that of any will do.
func (s *pass) holds(list string, item v1.EnvAppend) bool {
	appends := s.appendsTo(item.Name)
	bounded := func(rest string, touches func(text, separator string) bool) bool {
		return rest == "" || slices.ContainsFunc(appends, func(a v1.EnvAppend) bool { return touches(rest, separatorOf(a)) })
	}
	for i := range len(list) {
		if after, found := strings.CutPrefix(list[i:], item.Value); found && bounded(list[:i], strings.HasSuffix) && bounded(after, strings.HasPrefix) {
			return true
		}
	}
	return false
}

// asAppended returns a variable as the container has it, if that differs only by what presets append.
func (s *pass) asAppended(c container, want corev1.EnvVar) corev1.EnvVar {
	if have := c.variable(want.Name); have != nil && want.ValueFrom == nil && extends(have.Value, want.Value, s.appendsTo(want.Name)) {
		want.Value = have.Value
	}
	return want
}

func extends(value, base string, appends []v1.EnvAppend) bool {
	return value == base || slices.ContainsFunc(appends, func(a v1.EnvAppend) bool {
		shorter, found := strings.CutSuffix(value, separatorOf(a)+a.Value)
		others := slices.DeleteFunc(slices.Clone(appends), func(other v1.EnvAppend) bool { return other == a })
		return (base == "" && value == a.Value) || (found && extends(shorter, base, others))
	})
}
