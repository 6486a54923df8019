// Package query answers what commands and the page ask, with a user's own credentials. Each folder has one question.
// This package joins them into the status of all jobs.
package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/query/presets"
	"github.com/podsteward/podsteward/internal/query/why"
)

// Overview is one namespace, or all, at one time.
type Overview struct {
	Now  time.Time
	Pods int
	// Namespace is empty for all.
	Namespace string
	// Young counts the faults that have not lasted long enough to be stuck.
	Young int
	// Roots are what to fix, the most important first.
	Roots []*root.Root
	// Stuck has the largest groups first.
	Stuck    []triage.Group
	Presets  []*presets.Preset
	Checks   []check.Summary
	Rollouts []*v1.HookRun
	Reloads  []*v1.Reload
	// Actions are what podsteward has lately removed, rolled out or warned of, the newest first.
	Actions  []Action
	Operator Operator
	// Partial means that the pods have not been read, so there are no roots, stuck pods or presets yet.
	Partial  bool
	Warnings []string

	// stuckFor has the threshold of each trouble that is stuck only by a PodWatch's own.
	stuckFor map[*triage.Trouble]time.Duration
}

// Action is one of podsteward's Events.
type Action struct {
	Namespace string
	event.Event
}

const maxActions = 20

// Status goes on without a job that is not installed or may not be read, and says so.
func Status(ctx context.Context, q why.Question) (*Overview, error) {
	return read(ctx, q, false)
}

// Glance is Status without all that takes reading the pods.
func Glance(ctx context.Context, q why.Question) (*Overview, error) { return read(ctx, q, true) }

func read(ctx context.Context, q why.Question, partial bool) (*Overview, error) {
	o, in := &Overview{Now: ptr.Deref(q.SavedAt, q.Clock.Now()), Namespace: q.Namespace, Partial: partial}, client.InNamespace(q.Namespace)
	q.ByPodWatches = true
	var answer why.Answer
	var covered presets.Report
	var runs []v1.HookRun
	parts := []struct {
		what string
		read func(context.Context) error
	}{
		{"", func(ctx context.Context) (err error) { answer, err = why.Ask(ctx, q); return err }},
		{"presets", func(ctx context.Context) (err error) {
			covered, err = presets.List(ctx, q.Reader, q.Namespace)
			return err
		}},
		{"", func(ctx context.Context) error {
			if !q.Saved() {
				o.Operator = readOperator(ctx, q.Reader, q.Namespace)
			}
			return nil
		}},
		{"checks", func(ctx context.Context) error {
			return list.Each(ctx, q.Reader, &v1.SyntheticCheckList{}, func(c *v1.SyntheticCheck) error {
				o.Checks = append(o.Checks, check.Summarize(c, o.Now))
				return nil
			}, in)
		}},
		{"rollouts", func(ctx context.Context) error {
			return list.Each(ctx, q.Reader, &v1.HookRunList{}, func(run *v1.HookRun) error { runs = append(runs, *run); return nil }, in)
		}},
		{"reloads", func(ctx context.Context) error {
			err := list.Each(ctx, q.Reader, &v1.ReloadList{}, func(r *v1.Reload) error { o.Reloads = append(o.Reloads, r.DeepCopy()); return nil }, in)
			// Release 0.1.0 has no such kind.
			if meta.IsNoMatchError(err) || errors.Is(err, dump.ErrNotSaved) {
				return nil
			}
			return err
		}},
		{"Events", func(ctx context.Context) error {
			return list.Each(ctx, q.Reader, &corev1.EventList{}, o.addAction, in, client.MatchingFields{"reportingComponent": v1.EventSource})
		}},
	}
	if partial {
		// All but the first two are quick. To find our Events, the API server reads everyone's.
		parts = parts[2 : len(parts)-1]
	}
	missing := make([]string, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	for i, part := range parts {
		group.Go(func() error {
			switch err := part.read(ctx); {
			case part.what != "" && apierrors.IsForbidden(err):
				missing[i] = "you may not list " + part.what + ", so they are left out"
			case part.what != "" && meta.IsNoMatchError(err):
				missing[i] = "podsteward is not installed in this cluster, so only stuck pods are shown"
			default:
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	o.Roots = answer.Roots
	o.Pods, o.Presets, o.Rollouts = answer.Pods, covered.Items, hook.Newest(runs)
	answer, o.stuckFor = withPodWatches(answer)
	o.Young = len(answer.NewFaults())
	// A rollout that a hook has stopped is among the rollouts.
	o.Stuck = triage.Groups(slices.DeleteFunc(answer.Items, func(t *triage.Trouble) bool { return t.OfHook }))
	slices.SortStableFunc(o.Stuck, func(a, b triage.Group) int { return len(b) - len(a) })
	slices.SortStableFunc(o.Actions, func(a, b Action) int { return b.Last.Compare(a.Last) })
	o.Actions = o.Actions[:min(len(o.Actions), maxActions)]
	o.Warnings = slices.Compact(slices.Sorted(slices.Values(slices.Concat(answer.Warnings, covered.Warnings, missing))))
	o.Warnings = slices.DeleteFunc(o.Warnings, func(w string) bool { return w == "" })
	return o, nil
}

func (o *Overview) addAction(e *corev1.Event) error {
	// A dump knows no field selectors.
	if e.ReportingController != v1.EventSource {
		return nil
	}
	if e.Action == "Repair" || slices.Contains([]string{v1.ReasonPodsRemoved, v1.ReasonBadOwnerReference, v1.ReasonRolloutReverted}, e.Reason) {
		o.Actions = append(o.Actions, Action{e.Namespace, event.FromCore(e)})
	}
	return nil
}
