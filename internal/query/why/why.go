// Package why finds out what is stuck in a cluster or a dump, with a user's own credentials and no operator.
package why

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// Question is what to look at.
type Question struct {
	Reader client.Reader
	// Logs is nil for a dump.
	Logs Logs
	// SavedAt is the newest time in a dump, and nil for a cluster.
	SavedAt *time.Time

	// Namespace is empty for all.
	Namespace string
	Selector  labels.Selector
	// Kind and Name are empty, or those of a pod or of any of its owners.
	Kind schema.GroupVersionKind
	Name string
	// StuckFor is nil unless the user gave it.
	StuckFor *time.Duration
	// Progress may be nil.
	Progress func(state string)
}

func (q *Question) saved() bool { return q.SavedAt != nil }

func (q *Question) namesPod() bool { return q.Kind.GroupKind() == schema.GroupKind{Kind: "Pod"} }

// Answer is the output of podsteward why. Its JSON is a public format.
type Answer struct {
	// Items are in order of namespace, and then the oldest first.
	Items []*triage.Trouble `json:"items"`
	// Warnings say what could not be read, and so what is missing.
	Warnings []string `json:"warnings,omitempty"`

	Now time.Time `json:"-"`
	// Pods counts those that were looked at.
	Pods int `json:"-"`
	// Young has the troubles that have not lasted long enough, and Replaced the failed pods that no longer matter.
	Young, Replaced []*triage.Trouble `json:"-"`
}

// NewFaults returns those of the young troubles in which something has failed already.
func (a Answer) NewFaults() []*triage.Trouble {
	return slices.DeleteFunc(slices.Clone(a.Young), func(t *triage.Trouble) bool { return t.Due(0).After(a.Now) })
}

// Ask answers a question.
func Ask(ctx context.Context, q Question) (Answer, error) {
	in := &inquiry{
		Question: q, Answer: Answer{Items: []*triage.Trouble{}},
		owners: owners.NewReader(nil, owners.NewMemo(q.Reader)), namespaces: map[string]*namespace{}, nodes: map[string]*diagnose.Node{},
	}
	for _, step := range []func(context.Context) error{in.readPods, in.readEvents, in.readSuspects, in.readHookRuns, in.checkTarget} {
		if err := step(ctx); err != nil {
			return Answer{}, err
		}
	}
	if in.Now = time.Now(); q.saved() {
		in.Now = *q.SavedAt
	}
	if err := in.readWatches(ctx); err != nil {
		return Answer{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(in.namespaces)) {
		for _, t := range in.scene(ctx, name).Troubles(ctx) {
			in.file(t.With(in.rules(t), nil))
		}
	}
	if err := in.explainSilence(ctx); err != nil {
		return Answer{}, err
	}
	in.addLogs(ctx)
	return in.Answer, ctx.Err()
}

func (in *inquiry) file(t *triage.Trouble) {
	switch {
	case in.Name != "" && !in.namesPod() && !t.Below(in.Kind.Kind, in.Name):
	case in.Selector != nil && !in.Selector.Matches(labels.Set(t.Labels)):
	case t.Replaced && !in.namesPod():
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
	case in.Name != "", in.saved() && in.events == 0:
		return 0
	}
	return diagnose.DefaultStuckFor
}
