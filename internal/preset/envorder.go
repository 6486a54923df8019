package preset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// orderEnv moves the variables that presets wrote so that each comes after those it refers to and before those that
// refer to it, because the kubelet expands $(VAR) only from earlier entries. The container's own keep their order.
// It returns a warning for each reference that no such order can satisfy.
func orderEnv(c container, written map[string]*Preset) (warnings []Warning) {
	env := c.Env
	path := c.field() + ".env"
	movable := make([]bool, len(env))
	inForce := make(map[string]int, len(env))
	after := make(precedence, len(env))
	previousOwn := -1
	for i, v := range env {
		movable[i] = written[entryField(path, v.Name)] != nil
		if earlier, repeated := inForce[v.Name]; repeated {
			after[i] = []int{earlier}
		}
		inForce[v.Name] = i
		if !movable[i] {
			if previousOwn >= 0 {
				after[i] = append(after[i], previousOwn)
			}
			previousOwn = i
		}
	}

	for i, v := range env {
		for _, name := range references(v.Value) {
			j, defined := inForce[name]
			if !defined || name == v.Name || (!movable[i] && !movable[j]) {
				continue
			}
			if !after.requires(j, i) {
				after[i] = append(after[i], j)
				continue
			}
			p := cmp.Or(written[entryField(path, v.Name)], written[entryField(path, name)])
			warnings = append(warnings, Warning{Preset: p, Message: fmt.Sprintf(
				"with %s, $(%s) in %s will not be expanded: it cannot come later than %s without a cycle or a change to the pod's own order",
				p.ID.Describe(), name, entryField(path, v.Name), name)})
		}
	}

	if slices.Contains(movable, true) {
		c.Env = make([]corev1.EnvVar, 0, len(env))
		for _, i := range after.order() {
			c.Env = append(c.Env, env[i])
		}
	}
	return warnings
}

// references returns the names in $(NAME), where $$ is an escaped dollar sign.
func references(value string) []string {
	var names []string
	for {
		_, rest, found := strings.Cut(value, "$")
		if !found || rest == "" {
			return names
		}
		value = rest[1:]
		if rest[0] != '(' {
			continue
		}
		name, tail, closed := strings.Cut(value, ")")
		if !closed {
			return names
		}
		names, value = append(names, name), tail
	}
}

// precedence holds, for each index, the indexes that must come before it. It has no cycles.
type precedence [][]int

// requires reports whether j must come before i, directly or through others.
func (p precedence) requires(i, j int) bool {
	seen := make([]bool, len(p))
	p.visit(i, seen, func(int) {})
	return seen[j]
}

// order returns the indexes in rising order, except that each is preceded by all that it requires.
func (p precedence) order() []int {
	order := make([]int, 0, len(p))
	seen := make([]bool, len(p))
	for i := range p {
		p.visit(i, seen, func(k int) { order = append(order, k) })
	}
	return order
}

func (p precedence) visit(i int, seen []bool, done func(int)) {
	if seen[i] {
		return
	}
	seen[i] = true
	for _, j := range p[i] {
		p.visit(j, seen, done)
	}
	done(i)
}
