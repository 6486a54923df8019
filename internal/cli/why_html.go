package cli

import (
	"cmp"
	"errors"

	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/restart"
	"github.com/podsteward/podsteward/internal/query/why"
	"github.com/podsteward/podsteward/internal/ui"
)

// whyFormat is the value of why's -o.
type whyFormat struct{ outputFormat }

const htmlFormat = "html"

func (f *whyFormat) Set(value string) error {
	if value == htmlFormat {
		f.outputFormat = htmlFormat
	} else if f.outputFormat.Set(value) != nil {
		return errors.New("it must be json, yaml or html")
	}
	return nil
}

func subjectOf(q why.Question) string {
	subject := cmp.Or(q.Namespace, "all namespaces")
	if q.Name != "" {
		return q.Kind.Kind + "/" + q.Name + " in " + subject
	} else if q.Selector != nil {
		return q.Selector.String() + " in " + subject
	}
	return subject
}

func reportOf(q why.Question, answer why.Answer) ui.Report {
	verdict := allClear(q, answer)
	if len(answer.Items) > 0 {
		verdict = text.Count(len(answer.Roots), "root") + " for " + text.Count(len(answer.Items), "stuck pod") + "."
	}
	return ui.Report{
		Title: "podsteward why: " + subjectOf(q), Verdict: verdict, Now: answer.Now,
		Roots: answer.Roots, Stuck: triage.Groups(answer.Items), Warnings: append(notes(q, answer), answer.Warnings...),
	}
}

func forecastReportOf(q why.Question, answer restart.Answer) ui.Report {
	return ui.Report{
		Title: "podsteward why --if-restarted", Verdict: forecastInBrief(answer), Now: ptr.Deref(q.SavedAt, q.Clock.Now()), Roots: answer.Roots, Warnings: answer.Warnings,
	}
}
