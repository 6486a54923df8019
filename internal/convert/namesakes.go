package convert

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// maxTypos is how far a group may be from a known one, and still be taken for a slip of the hand.
const maxTypos = 2

// checkNamesake speaks of an object that passes through although its kind is called like one that is converted. Many
// projects have a ServiceBinding or a HealthCheck, so the name alone is no sign of a mistake.
func (c *conversion) checkNamesake() {
	kind := c.source.GroupVersionKind().GroupKind()
	namesakes := slices.DeleteFunc(Kinds(), func(known schema.GroupKind) bool {
		return known.Group == "" || !strings.EqualFold(known.Kind, kind.Kind)
	})
	if len(namesakes) == 0 || kind.Group == v1.GroupVersion.Group {
		return
	}
	typos := func(known schema.GroupKind) int { return levenshtein.Distance(kind.Group, known.Group, nil) }
	nearest := slices.MinFunc(namesakes, func(a, b schema.GroupKind) int { return typos(a) - typos(b) })
	switch {
	// The group of a custom kind always has a dot.
	case typos(nearest) <= maxTypos, !strings.Contains(kind.Group, "."):
		c.lose("kind", "it is not converted, because it is not quite "+nearest.Kind+" of "+nearest.Group+"; correct it if that is meant")
	case kind.Kind != "HealthCheck":
		groups := make([]string, len(namesakes))
		for i, known := range namesakes {
			groups[i] = known.Group
		}
		c.note("it passes through: the %s of %s is another kind than that of %s", kind.Kind, kind.Group, strings.Join(groups, " or "))
	}
}
