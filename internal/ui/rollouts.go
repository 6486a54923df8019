package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func (p *page) rollouts() g.Node {
	l := listing{id: "rollouts", title: "Rollouts with hooks", parameter: "rollouts", size: pageSize,
		empty: g.Group{g.Text("No workload has run hooks. One opts in with "), h.Code(g.Text(v1.HooksAnnotation)), g.Text(".")}}
	return paged(p, l, worstFirst(worstFirst(p.Rollouts, hook.Unsettled), hook.Troubled), p.rollout)
}

func (p *page) rollout(run *v1.HookRun) g.Node {
	subject, step := hook.SubjectOf(run), hook.Step(run)
	var next g.Node
	switch {
	case hook.Troubled(run):
		next = h.Dl(logFact(cmp.Or(hook.LastTry(step), &v1.StepTry{}).Log), p.copyable("Next", hook.Remedy(run)))
	case step != nil && step.Approval != nil && step.State == v1.StepRunning:
		next = h.Dl(p.copyable("Approve", "podsteward hooks approve "+subject.Argument()+" -n "+run.Namespace))
	}
	return h.Div(h.ID(incident.Anchor(run.Namespace, subject.String(), incident.Rollout)), h.Class("card"),
		badge(class(run.Status.Phase), string(run.Status.Phase)), g.If(run.Status.Reverted, badge("outdated", "Reverted")),
		h.A(h.Href(graphOf(subject.Kind.GroupVersion().String(), subject.Kind.Kind, run.Namespace, subject.Name)), words(subject.String())), g.Text(" "),
		span("quiet", dotted(in(run.Namespace), "revision "+cmp.Or(run.Status.Revision, "-"), p.age(run.CreationTimestamp.Time)+" ago")),
		span("line", hook.Condition(run).Message),
		drawTimeline(timeline(run, p.now)),
		g.Iff(run.Status.Root != nil, func() g.Node {
			return h.Dl(fact("Changed", run.Status.Root.Changed), fact("Evidence", run.Status.Root.Evidence...))
		}),
		next,
	)
}

// A track is one line of a timeline. Its class is a state, in lower case.
type track struct {
	title, class, state string
	spells              []spell
}

type spell struct {
	from, to time.Time
	class    string
}

// timeline has a track for each step, and one for a revert.
func timeline(run *v1.HookRun, at time.Time) (tracks []track) {
	now := new(metav1.NewTime(at))
	for i := range run.Status.Steps {
		step := &run.Status.Steps[i]
		t := track{title: hook.Title(step), class: class(step.State), state: string(step.State)}
		for _, try := range step.Tries {
			t.spells = append(t.spells, spell{try.StartTime.Time, cmp.Or(try.EndTime, now).Time, class(v1.StepFailed)})
		}
		if try := hook.LastTry(step); try != nil {
			t.spells[len(t.spells)-1].class, t.state = t.class, stateOf(step, try, text.Duration(hook.Took(try, *now)))
		}
		tracks = append(tracks, t)
	}
	if run.Status.Reverted {
		when := hook.Condition(run).LastTransitionTime.Time
		revert := track{"revert", "outdated", "Back to " + hook.SubjectOf(run).Revision(run.Spec.Previous), []spell{{when, when, "outdated"}}}
		// It comes before the steps that never started.
		after := slices.IndexFunc(run.Status.Steps, func(step v1.StepRun) bool { return step.State == v1.StepPending })
		if after < 0 {
			after = len(tracks)
		}
		tracks = slices.Insert(tracks, after, revert)
	}
	return tracks
}

func stateOf(step *v1.StepRun, try *v1.StepTry, took string) string {
	switch {
	case try.ApprovedBy != "":
		return "Approved by " + try.ApprovedBy + " after " + took
	case step.Approval != nil && step.State == v1.StepRunning:
		return "Has waited " + took + " for an approval"
	case step.Attempts > 1:
		return fmt.Sprintf("%s, %s, attempt %d of %d", step.State, took, len(step.Tries), step.Attempts)
	}
	return string(step.State) + ", " + took
}

// drawTimeline puts all on one scale, from the first start to the last end.
func drawTimeline(tracks []track) g.Node {
	const width, least = 400, 6
	var times []time.Time
	for _, t := range tracks {
		for _, s := range t.spells {
			times = append(times, s.from, s.to)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	scale := func(d time.Duration) int {
		return int((width - least) * d.Seconds() / max(times[len(times)-1].Sub(times[0]).Seconds(), 1))
	}
	return h.Div(h.Class("timeline"), g.Map(tracks, func(t track) g.Node {
		bars := g.Map(t.spells, func(s spell) g.Node {
			return rect(s.class, scale(s.from.Sub(times[0])), 0, max(scale(s.to.Sub(s.from)), least), 12)
		})
		return g.Group{h.Span(words(t.title)), strip(width, 12, rect("track", 0, 5, width, 2), bars), h.Span(h.Class(t.class), words(t.state))}
	}))
}
