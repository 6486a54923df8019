package repair

import (
	"slices"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/reload"
)

// reloadEntry is in the stamp of a rollout for a reload. No preset can have that name.
const reloadEntry preset.ID = ":reload"

func reloadedBy(stamp string, c Candidate) bool {
	return preset.ParseStamp(stamp)[reloadEntry] == c.Reload.Revision
}

// forPresets leaves out the pods that are only to be reloaded.
func forPresets(due []Candidate) []Candidate {
	return slices.DeleteFunc(slices.Clone(due), func(c Candidate) bool { return len(c.Verdicts) == 0 })
}

// CheckContent takes a reload that is about to be acted on, what its replacement refers to, and the sources as they are now.
func CheckContent(d Decision, uses []kubepod.Use, now reload.Summaries) Decision {
	for source, judged := range d.Candidate.Reload.Versions {
		if now[source] == nil || now[source].Version != judged {
			return Decision{Kind: Stale}
		}
	}
	if missing := now.Missing(uses); missing != nil {
		return d.Refuse(Why{Cause: ContentMissing, Objects: []string{missing.String()}})
	}
	return d
}

// Obstacle is what a reload is told of a decision.
func (d Decision) Obstacle() reload.Obstacle {
	switch {
	case d.Kind == Never:
		return reload.Obstacle{Message: "Repair does not restart pod " + d.Candidate.Name + ": " + d.Why.String(), Refused: true}
	case d.Kind != NotNow, d.Why.Cause == OwnerInterval:
		return reload.Obstacle{}
	case d.Message() == "":
		return reload.Obstacle{Message: "They stay for now: " + d.Why.String() + "."}
	}
	return reload.Obstacle{Message: d.Message(), Refused: d.Why.Cause == RolloutStuck}
}
