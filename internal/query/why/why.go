// Package why finds out what is stuck in a cluster or a dump, with a user's own credentials and no operator.
package why

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Question is what to look at.
type Question struct {
	evidence.Scope
	Clock clock.PassiveClock
	// Logs and CustomKinds may be nil.
	Logs        evidence.Lines
	CustomKinds func() ([]ownership.Kind, error)
	// ItemsOnly leaves out the roots.
	ItemsOnly bool
	// ByPodWatches also finds the roots of what is stuck only by a PodWatch's own threshold.
	ByPodWatches bool
	// StuckFor is nil unless the user gave it.
	StuckFor *time.Duration
	// Only may be nil. Otherwise the items are the troubles that it takes, whatever their age, and the roots are theirs.
	Only func(*triage.Trouble) bool
}

// Answer is the output of podsteward why. Its JSON is a public format.
type Answer struct {
	// Items are in order of namespace, and then the oldest first.
	Items []*triage.Trouble `json:"items"`
	// Roots are what to fix, the most important first.
	Roots []*root.Root `json:"roots"`
	// Warnings say what could not be read, and so what is missing.
	Warnings []string `json:"warnings,omitempty"`

	Now time.Time `json:"-"`
	// Pods counts those that were looked at.
	Pods int `json:"-"`
	// Young has the troubles that have not lasted long enough, and Replaced the failed pods that no longer matter.
	Young, Replaced []*triage.Trouble `json:"-"`
	// Watches has the PodWatches of each namespace.
	Watches map[string]triage.Watches `json:"-"`
}

// NewFaults returns those of the young troubles in which something has failed already.
func (a Answer) NewFaults() []*triage.Trouble {
	return slices.DeleteFunc(slices.Clone(a.Young), func(t *triage.Trouble) bool { return t.Due(0).After(a.Now) })
}

// An inquiry is a question under way.
type inquiry struct {
	Question
	Answer
	snapshot   *evidence.Snapshot
	cluster    *evidence.Cluster
	namespaces []*triage.Evidence
}

// Ask answers a question.
func Ask(ctx context.Context, q Question) (Answer, error) {
	snapshot, err := evidence.Read(ctx, q.Scope)
	if err != nil {
		return Answer{}, err
	}
	in := &inquiry{Question: q, snapshot: snapshot}
	in.Answer = Answer{Items: []*triage.Trouble{}, Roots: []*root.Root{}, Watches: map[string]triage.Watches{}, Pods: snapshot.Pods, Now: ptr.Deref(q.SavedAt, q.Clock.Now())}
	if in.namespaces, err = snapshot.Gather(ctx, in.Now); err != nil {
		return Answer{}, err
	}
	if err := in.checkTarget(ctx); err != nil {
		return Answer{}, err
	}
	for _, ns := range in.namespaces {
		in.Watches[ns.Namespace] = ns.Watches
		for _, w := range ns.Watches {
			if w.Err != nil {
				snapshot.Warnings.Add(fmt.Sprintf("the rules of PodWatch %s/%s are left out: %v", ns.Namespace, w.Object.Name, w.Err))
			}
		}
		for _, t := range ns.Troubles() {
			in.file(t.With(ns.Watches.Rules(t), nil))
		}
	}
	if err := in.checkEmpty(ctx); err != nil {
		return Answer{}, err
	}
	in.warnOfNamespace()
	in.openCluster(ctx)
	in.addLogs()
	if !q.ItemsOnly {
		in.findRoots()
	}
	in.Warnings = snapshot.Warnings
	return in.Answer, ctx.Err()
}

func (in *inquiry) file(t *triage.Trouble) {
	switch {
	case in.Name != "" && !in.NamesPod() && !t.Below(in.Kind.Kind, in.Name):
	case in.Selector != nil && !in.Selector.Matches(labels.Set(t.Labels)):
	case in.Only != nil:
		if in.Only(t) && !t.Replaced {
			in.Items = append(in.Items, t)
		}
	case t.Replaced && !in.NamesPod():
		if t.Labels[v1.RunLabel] == "" {
			in.Replaced = append(in.Replaced, t)
		}
	case t.Due(in.stuckFor()).After(in.Now):
		in.Young = append(in.Young, t)
	default:
		in.Items = append(in.Items, t)
	}
}

func (in *inquiry) stuckFor() time.Duration {
	switch {
	case in.StuckFor != nil:
		return *in.StuckFor
	// Without Events, the newest time in a dump is often that of the fault itself.
	case in.Name != "", in.Saved() && in.snapshot.Events == 0:
		return 0
	}
	return diagnose.DefaultStuckFor
}
