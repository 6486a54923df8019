// Package wait follows rollouts until they have succeeded or cannot, with a user's own credentials and no operator.
//
// The verdict is pure. A tracker (tracker.go) takes each look at a workload in the terms of rollout.go and hooks.go, and
// each diagnosis in faults.go; patience.go has how long each fault may last. This file, find.go, read.go and shared.go
// make the requests.
package wait

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

const (
	lookEvery     = time.Second
	diagnoseEvery = 2 * time.Second
	rootsEvery    = 5 * time.Second
	// rest is the pause after a look, as a multiple of the time that it took. A slow API server is asked less often.
	rest     = 3
	maxPause = 10 * time.Second
	// maxLook ends requests that an API server which has died will never answer.
	maxLook = time.Minute
	// few is the most workloads of a namespace that are read one by one.
	few = 4
)

// Question is what to wait for.
type Question struct {
	Choice
	Reader client.Reader
	Clock  clock.Clock
	// Timeout is zero for none.
	Timeout  time.Duration
	Diagnose func(context.Context, Inquiry) (Diagnosis, error)
	// Show is called after each look. The error is that of a look which failed and will be taken again.
	Show func([]Item, error)
}

// Inquiry asks for the troubles of one namespace that concern the rollouts, whatever their age.
type Inquiry struct {
	Reader    client.Reader
	Namespace string
	// Selector may be nil.
	Selector labels.Selector
	Concerns func(*triage.Trouble) bool
	// Deep asks for logs and roots too.
	Deep bool
}

// Diagnosis answers an Inquiry.
type Diagnosis struct {
	Troubles []*triage.Trouble
	Roots    []*root.Root
	Warnings []string
}

// A waiter is a question under way.
type waiter struct {
	Question
	trackers  []*tracker
	selectors map[Target]labels.Selector
	scheme    *runtime.Scheme
	// shared has the lists of this look, by namespace.
	shared            map[string]*sharedLists
	warnings          evidence.Warnings
	diagnosed, rooted time.Time
}

// A finalError is one that no further look would change.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// For waits until all rollouts have succeeded, one has failed, or the time is up.
func For(ctx context.Context, q Question) (Answer, error) {
	w := &waiter{Question: q, selectors: map[Target]labels.Selector{}, scheme: scheme.New()}
	start := q.Clock.Now()
	left := func() time.Duration { return cmp.Or(q.Timeout, never) - q.Clock.Since(start) }
	var away outage
	for {
		began := q.Clock.Now()
		// The last look gets its time too.
		err := w.look(ctx, min(maxLook, max(left(), maxPause)))
		away.note(err, q.Clock.Now())
		_, final := errors.AsType[finalError](err)
		switch result := resultOf(w.items()); {
		case len(w.trackers) > 0 && result != Waiting:
			return w.answer(ctx, result), nil
		case final, ctx.Err() != nil, away.hopeless, left() <= 0 && !away.reached:
			return Answer{}, cmp.Or(err, ctx.Err())
		case left() <= 0:
			if err != nil {
				w.warnings.Add("this may be out of date, since the last look failed: " + err.Error())
			}
			return w.answer(ctx, TimedOut), nil
		}
		q.Show(w.items(), err)
		q.Clock.Sleep(min(max(lookEvery, rest*q.Clock.Since(began)), maxPause, left()))
	}
}

func (w *waiter) items() []Item {
	items := make([]Item, len(w.trackers))
	for i, t := range w.trackers {
		items[i] = t.Item
	}
	return items
}

// byNamespace returns the trackers that fit, in their order.
func (w *waiter) byNamespace(fits func(*tracker) bool) [][]*tracker {
	var groups [][]*tracker
	index := map[string]int{}
	for _, t := range w.trackers {
		if !fits(t) {
			continue
		}
		if _, seen := index[t.Namespace]; !seen {
			index[t.Namespace], groups = len(groups), append(groups, nil)
		}
		groups[index[t.Namespace]] = append(groups[index[t.Namespace]], t)
	}
	return groups
}

// look leaves alone the rollouts that have succeeded: a later scaling or change is not theirs.
func (w *waiter) look(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if len(w.trackers) == 0 {
		targets, err := w.find(ctx, w.Reader)
		if err != nil {
			return err
		} else if len(targets) == 0 {
			return finalError{w.errNothing()}
		}
		for _, target := range targets {
			w.trackers = append(w.trackers, newTracker(target))
		}
	}
	w.shared = map[string]*sharedLists{}
	for _, group := range w.byNamespace(func(t *tracker) bool { return t.State == Waiting }) {
		if err := w.observe(ctx, group); err != nil {
			return err
		}
	}
	if w.Clock.Since(w.diagnosed) < diagnoseEvery || resultOf(w.items()) != Waiting {
		return nil
	}
	return w.diagnose(ctx)
}

func (w *waiter) observe(ctx context.Context, group []*tracker) error {
	from := w.Reader
	if namespace := group[0].Namespace; len(group) > few {
		w.shared[namespace] = &sharedLists{live: w.Reader, namespace: namespace, scheme: w.scheme, kinds: map[schema.GroupVersionKind][]client.Object{}}
		from = w.shared[namespace]
	}
	for _, t := range group {
		o, err := w.read(ctx, from, t)
		if errors.Is(err, errChanged) {
			continue
		} else if err != nil {
			return err
		}
		if err := t.observe(o, w.Clock.Now()); err != nil {
			return finalError{err}
		}
	}
	return nil
}

func (w *waiter) diagnose(ctx context.Context) error {
	mayGoDeep := w.Clock.Since(w.rooted) >= rootsEvery
	for _, group := range w.byNamespace((*tracker).needsDiagnosis) {
		w.diagnosed = w.Clock.Now()
		d, err := w.Diagnose(ctx, w.inquiry(group, false))
		if err != nil {
			return err
		}
		now := w.Clock.Now()
		for _, t := range group {
			t.note(d.Troubles, now)
		}
		group = slices.DeleteFunc(group, func(t *tracker) bool { return !t.needsRoots(now) })
		if len(group) == 0 || !mayGoDeep {
			continue
		}
		if d, err = w.Diagnose(ctx, w.inquiry(group, true)); err != nil {
			return err
		}
		w.rooted = w.Clock.Now()
		for _, t := range group {
			t.judge(d, now)
		}
		if slices.ContainsFunc(group, func(t *tracker) bool { return t.State == Failed }) {
			w.warn(d.Warnings)
			return nil
		}
	}
	return nil
}

func (w *waiter) inquiry(group []*tracker, deep bool) Inquiry {
	q := Inquiry{Reader: w.Reader, Namespace: group[0].Namespace, Deep: deep, Concerns: func(trouble *triage.Trouble) bool {
		return slices.ContainsFunc(group, func(t *tracker) bool { return t.concerns(trouble) })
	}}
	// A root needs an object's managed fields too.
	if lists := w.shared[q.Namespace]; lists != nil && !deep {
		q.Reader = listedOwners{w.Reader, lists}
	}
	// A hook's pod has none of the workload's labels, and a search for roots reads all pods anyway.
	if len(group) == 1 && !deep && stepTry(group[0].Run) == nil {
		q.Selector = w.selectors[group[0].Target]
	}
	return q
}

func (w *waiter) warn(warnings []string) {
	for _, warning := range warnings {
		w.warnings.Add(warning)
	}
}

// answer finds the roots that are still missing. The result stands without them, so an error is only a warning.
func (w *waiter) answer(ctx context.Context, result State) Answer {
	ctx, cancel := context.WithTimeout(ctx, 2*maxPause)
	defer cancel()
	matters := func(t *tracker) bool { return t.State == Failed || (t.State == Waiting && result == TimedOut) }
	unexplained := func(t *tracker) bool {
		return matters(t) && !t.recorded && !slices.Contains([]Reason{PodsFail, Overtaken, Deleted}, t.Reason)
	}
	for _, group := range w.byNamespace(unexplained) {
		d, err := w.Diagnose(ctx, w.inquiry(group, true))
		if err != nil {
			w.warnings.Add("the roots could not be looked for: " + err.Error())
			break
		}
		w.warn(d.Warnings)
		for _, t := range group {
			t.note(d.Troubles, w.Clock.Now())
			t.explain(d)
		}
	}
	roots := []*root.Root{}
	for _, t := range slices.Concat(w.byNamespace(matters)...) {
		for _, r := range t.roots {
			if !slices.Contains(roots, r) {
				roots = append(roots, r)
			}
		}
	}
	return Answer{Result: result, Items: w.items(), Roots: roots, Warnings: w.warnings}
}
