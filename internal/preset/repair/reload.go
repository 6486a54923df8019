package repair

import (
	"slices"

	"github.com/podsteward/podsteward/internal/diagnose/root"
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

// CheckForecast takes the roots that would appear if a pod were replaced. It names only the cause, since a root may be
// about nodes, which the reader of an Event need not be allowed to see.
func CheckForecast(d Decision, roots []*root.Root) Decision {
	for _, r := range roots {
		// A member whose claim has gone would come back, with an empty volume.
		if r.Certainty != root.Possible || r.Cause == root.ClaimMissing {
			return d.Refuse(Why{Cause: WouldNotReturn, Objects: []string{string(r.Cause)}})
		}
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
