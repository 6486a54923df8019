package admission

import (
	"slices"
	"strconv"
	"strings"
)

// A Question is the field manager of a dry run by which a command asks the webhooks for something. It is an option of
// the request and no part of the object, so no pod template can ask it.
type Question string

const (
	// AskTrial is for a pod that has its presets already, and is to meet the rest of admission as it is.
	AskTrial Question = "podsteward-trial"
	// AskCovering is for a PodPreset. The warnings then name the ClusterPodPresets that cover its namespace.
	AskCovering Question = "podsteward-covering"
)

const (
	countPrefix = "podsteward.io/covering-count="
	namePrefix  = "podsteward.io/covering="
)

// Covering is the answer to AskCovering.
type Covering struct {
	Names []string
	// Complete is false if no answer came, or if the API server left out some, as it does after 4 KiB of warnings.
	Complete bool
}

// CoveringWarnings encodes the answer.
func CoveringWarnings(names []string) []string {
	warnings := []string{countPrefix + strconv.Itoa(len(names))}
	for _, name := range slices.Sorted(slices.Values(names)) {
		warnings = append(warnings, namePrefix+name)
	}
	return warnings
}

// ReadCovering decodes it, and passes over the warnings of other webhooks.
func ReadCovering(warnings []string) (c Covering) {
	for _, warning := range warnings {
		if name, ok := strings.CutPrefix(warning, namePrefix); ok {
			c.Names = append(c.Names, name)
		}
	}
	c.Complete = slices.Contains(warnings, countPrefix+strconv.Itoa(len(c.Names)))
	return c
}
