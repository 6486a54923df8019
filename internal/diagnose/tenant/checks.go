package tenant

import (
	"slices"
	"strings"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
)

const checkPrefix = "SyntheticCheck/"

// OfCheck returns the roots of one, as its status is to have them. They leave out the other checks, so that one more
// that fails does not write to them all.
func (rs Roots) OfCheck(c *v1.SyntheticCheck) []v1.Root {
	var own Roots
	for _, r := range rs {
		if len(own) < v1.MaxCheckRoots && slices.ContainsFunc(r.Affects, func(a root.Affected) bool { return a.Object == checkPrefix+c.Name }) {
			alone := *r
			alone.Affects = slices.DeleteFunc(slices.Clone(r.Affects), func(a root.Affected) bool { return strings.HasPrefix(a.Object, checkPrefix) })
			alone.Evidence = slices.DeleteFunc(slices.Clone(r.Evidence), func(line string) bool { return strings.HasPrefix(line, checkPrefix) })
			own = append(own, &alone)
		}
	}
	own.Settle(c.Status.Roots)
	return own.Stored()
}
