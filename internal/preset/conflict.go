package preset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Resolution is what became of a conflict.
type Resolution string

// The resolutions.
const (
	Skipped    Resolution = "Skipped"
	Kept       Resolution = "Kept"
	Overridden Resolution = "Overridden"
	Rejected   Resolution = "Rejected"
)

var outcomes = map[Resolution]string{
	Skipped:    "the whole preset was skipped",
	Kept:       "the existing entry was kept",
	Overridden: "the pod's entry was overridden",
	Rejected:   "the pod is refused",
}

// Conflict is a field on which a preset disagrees with the pod or with an earlier preset. It holds no values: they may
// be secret, and those who can read a preset's status need not be allowed to read the pod.
type Conflict struct {
	Preset ID `json:"preset"`
	// With is the earlier preset that set the field. It is empty if the entry is the pod's own.
	With  ID     `json:"with,omitempty"`
	Field string `json:"field"`
	// Missing means that the preset needs the field and the pod lacks it.
	Missing    bool       `json:"missing,omitempty"`
	Resolution Resolution `json:"resolution"`
}

// OtherSide names what the preset conflicts with.
func (c Conflict) OtherSide() string {
	if c.With == "" {
		return "the pod"
	}
	return c.With.Describe()
}

func (c Conflict) String() string {
	if c.Missing {
		return fmt.Sprintf("%s needs %s, which the pod lacks: %s", c.Preset.Describe(), c.Field, outcomes[c.Resolution])
	}
	return fmt.Sprintf("%s conflicts with %s on %s: %s", c.Preset.Describe(), c.OtherSide(), c.Field, outcomes[c.Resolution])
}

// Conflicts is a list of conflicts, in the order of their presets.
type Conflicts []Conflict

// ReadConflicts parses what was recorded in a pod, and passes over what it cannot read.
func ReadConflicts(annotations map[string]string) Conflicts {
	text, ok := annotations[v1.ConflictsAnnotation]
	if !ok {
		return nil
	}
	var conflicts Conflicts
	if err := json.Unmarshal([]byte(text), &conflicts); err != nil {
		return nil
	}
	return conflicts.Where(func(c Conflict) bool { return outcomes[c.Resolution] != "" })
}

// Where returns the conflicts that pass a test.
func (cs Conflicts) Where(test func(Conflict) bool) Conflicts {
	var passed Conflicts
	for _, c := range cs {
		if test(c) {
			passed = append(passed, c)
		}
	}
	return passed
}

// Of returns the conflicts of one preset.
func (cs Conflicts) Of(id ID) Conflicts {
	return cs.Where(func(c Conflict) bool { return c.Preset == id })
}

// Resolved returns the conflicts with one resolution.
func (cs Conflicts) Resolved(resolution Resolution) Conflicts {
	return cs.Where(func(c Conflict) bool { return c.Resolution == resolution })
}

func (cs Conflicts) hasField(field string) bool {
	return slices.ContainsFunc(cs, func(c Conflict) bool { return c.Field == field })
}

// Messages returns one sentence for each conflict.
func (cs Conflicts) Messages() []string {
	messages := make([]string, len(cs))
	for i, c := range cs {
		messages[i] = c.String()
	}
	return messages
}

// maxConflictsPerPreset keeps a pod's annotations far from their size limit.
const maxConflictsPerPreset = 16

// bounded orders one preset's conflicts and keeps the first. Whole containers come before entries within them, because
// a later pass learns from these records which containers are the pod's own.
func (cs Conflicts) bounded() Conflicts {
	slices.SortStableFunc(cs, func(a, b Conflict) int {
		return cmp.Or(cmp.Compare(strings.Count(a.Field, "]"), strings.Count(b.Field, "]")), cmp.Compare(a.Field, b.Field))
	})
	cs = slices.CompactFunc(cs, func(a, b Conflict) bool { return a.Field == b.Field })
	return cs[:min(len(cs), maxConflictsPerPreset)]
}

func (cs Conflicts) encode() string {
	if len(cs) == 0 {
		return ""
	}
	return string(mustMarshal(cs))
}
