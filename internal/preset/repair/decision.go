// Package repair decides which out-of-date pods are replaced, how and when. A pod is out of date if it missed a preset
// or has an earlier version. The package is pure.
//
// Plan chooses the next step for one workload, from the caches and the ledger. Recheck, Replacement, CheckInjected and
// Confirm then test that step against what the API server says now. Review follows up on the steps that were taken.
package repair

import (
	"time"

	"github.com/podsteward/podsteward/internal/preset"
)

// Kind is what a decision comes to.
type Kind int

// The kinds of decision.
const (
	// Nothing is to be done.
	Nothing Kind = iota
	// NotNow means that a limit was reached. Time, or the progress of other repairs, lifts it.
	NotNow
	// Never means that a check failed, and will until something in the cluster changes.
	Never
	// Stale means that the caches were wrong. There is nothing to do or to say until they catch up.
	Stale
	// ReadProgress asks for the workload's Progress, which takes a request, and then for another Plan.
	ReadProgress
	// Evict removes a pod within its disruption budget.
	Evict
	// Delete removes a failing pod. A disruption budget refuses every eviction once all replicas are down.
	Delete
	// RollOut has the workload's controller replace all its pods.
	RollOut
)

// Decision is the next step for a workload.
type Decision struct {
	Kind Kind
	// Candidate is the pod that an action is taken for, or that is Never replaced.
	Candidate Candidate
	// Why is set for NotNow and Never.
	Why Why
	// Until is when a NotNow ends, if that is known.
	Until time.Time
	// Next is when time alone could change the decision. It is zero if it cannot.
	Next time.Time
	// Promised is the stamp that the replacement got in the dry run. Confirm sets it.
	Promised preset.Stamp
	// Annotation is what a rollout leaves in the template, which may be nothing. Confirm sets it too.
	Annotation string
}

// IsAction reports whether the decision is to change something.
func (d Decision) IsAction() bool { return d.Kind == Evict || d.Kind == Delete || d.Kind == RollOut }

// Refuse returns the decision not to replace the pod after all.
func (d Decision) Refuse(why Why) Decision { return never(d.Candidate, why) }

func never(c Candidate, why Why) Decision { return Decision{Kind: Never, Candidate: c, Why: why} }

func notNow(why Why, until time.Time) Decision { return Decision{Kind: NotNow, Why: why, Until: until} }
