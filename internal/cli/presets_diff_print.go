package cli

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/podsteward/podsteward/internal/kube/poddiff"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset/impact"
	"github.com/podsteward/podsteward/internal/query/presetdiff"
)

// longValue is where a value is cut short for people.
const longValue = 120

// A diffPrinter shows a screenful of each list, unless all is set.
type diffPrinter struct {
	out io.Writer
	all bool
}

func (p diffPrinter) limit(n int) int {
	if p.all {
		return n
	}
	return min(n, screenful)
}

func (p diffPrinter) line(words string) { _, _ = fmt.Fprintln(p.out, text.Printable(words)) }

// print ends with the refusals and the sum, which is what stays in view.
func (p diffPrinter) print(report *presetdiff.Report) {
	var workloads []presetdiff.Workload
	for _, group := range report.Groups {
		workloads = append(workloads, group.Workloads...)
	}
	for _, one := range report.Presets {
		p.preset(one)
	}
	if !report.Differs() {
		return
	}
	shown := report.Groups[:p.limit(len(report.Groups))]
	for _, group := range shown {
		p.group(group)
	}
	if rest := len(report.Groups) - len(shown); rest > 0 {
		p.line("")
		p.line("And " + text.Count(rest, "more group") + "; --all shows them.")
	}
	p.reasons(bold, "First stage", workloads, func(w presetdiff.Workload) (presets []string) {
		for _, id := range w.FirstStageOf {
			presets = append(presets, id.Describe())
		}
		return presets
	})
	with := func(result presetdiff.Result) func(presetdiff.Workload) []string {
		return func(w presetdiff.Workload) []string {
			if w.Admission.Result != result {
				return nil
			}
			return []string{w.Admission.Reason}
		}
	}
	p.reasons(yellow, "Not checked against admission", workloads, with(presetdiff.Unchecked))
	p.reasons(red, "Refused", workloads, with(presetdiff.Refused))
	p.line("")
	block{p.out}.title(diffSummary(report.Summary))
}

func (p diffPrinter) preset(one presetdiff.Preset) {
	what := map[impact.Action]string{impact.Create: "would be created", impact.Update: "would be updated", impact.Unchanged: "is unchanged"}[one.Action]
	if len(one.Stages) > 0 {
		what += ", in stages of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(one.Stages), "[]"), " ", "%, ") + "%"
	}
	p.line(one.Kind + " " + path.Join(one.Namespace, one.Name) + " " + what)
}

func (p diffPrinter) group(group presetdiff.Group) {
	p.line("")
	b := block{p.out}
	b.title(text.Count(len(group.Workloads), "workload"))
	var moves, fields []string
	for _, move := range group.Presets {
		moves = append(moves, describeMove(move))
	}
	for _, change := range group.Fields {
		fields = append(fields, p.describeChange(change))
	}
	b.field("Presets:", moves...)
	b.field("New pods:", fields...)
	b.field("Conflicts:", group.Conflicts...)
	b.field("Resolved:", group.Resolved...)
	b.field("Warnings:", group.Warnings...)

	// What is cut off is the least worrying.
	worry := func(w presetdiff.Workload) int {
		return slices.Index([]bool{w.Admission.Result == presetdiff.Refused, w.Restart.Happens(), true}, true)
	}
	workloads := slices.SortedStableFunc(slices.Values(group.Workloads), func(a, b presetdiff.Workload) int { return worry(a) - worry(b) })
	rows := [][]string{{"  NAMESPACE", "WORKLOAD", "PODS", "ADMISSION", "RESTART"}}
	for _, w := range workloads[:p.limit(len(workloads))] {
		name := w.Kind + "/" + w.Name
		if w.Owner != "" {
			name += " of " + w.Owner
		}
		if w.Estimated {
			name += " (estimated)"
		}
		rows = append(rows, []string{"  " + w.Namespace, name, fmt.Sprint(w.Pods), string(w.Admission.Result), describeRestart(w.Restart)})
	}
	_, _ = p.out.Write(table(rows))
	if rest := len(workloads) - p.limit(len(workloads)); rest > 0 {
		p.line(fmt.Sprintf("  and %d more; --all shows them", rest))
	}
}

func describeMove(move impact.Move) string {
	what := move.Preset.Describe() + " " + map[impact.MoveKind]string{
		impact.Added: "is added", impact.Updated: "is updated", impact.Dropped: "no longer selects them", impact.Skipped: "is now skipped",
	}[move.Change]
	if move.KnockOn {
		what += ", though it is not changed itself"
	}
	return what
}

func (p diffPrinter) describeChange(c poddiff.Change) string {
	show := func(value string) string {
		if p.all {
			return value
		}
		return text.Abridge(value, longValue)
	}
	switch {
	case c.Before == "":
		return "+ " + c.Path + ": " + show(c.After)
	case c.After == "":
		return "- " + c.Path + ": " + show(c.Before)
	case c.Before == c.After:
		return "~ " + c.Path + ": " + show(c.After) + " (the hidden part changes)"
	}
	return "~ " + c.Path + ": " + show(c.Before) + " -> " + show(c.After)
}

func describeRestart(r impact.Restart) string {
	var parts []string
	if r.RollOut {
		parts = append(parts, "rollout")
	}
	if r.Deleted > 0 {
		parts = append(parts, text.Count(r.Deleted, "failing pod")+" deleted")
	}
	if r.Evicted > 0 {
		parts = append(parts, text.Count(r.Evicted, "pod")+" evicted")
	}
	switch done := strings.Join(parts, ", "); {
	case r.Unknown != "":
		return "unknown: " + r.Unknown
	case r.Held != "" && done != "":
		return done + "; others stay: " + r.Held
	case r.Held != "":
		return "no: " + r.Held
	default:
		return cmp.Or(done, "no")
	}
}

// reasons lists workloads under what is said of them.
func (p diffPrinter) reasons(s style, title string, workloads []presetdiff.Workload, said func(presetdiff.Workload) []string) {
	var order []string
	names := map[string][]string{}
	for _, w := range workloads {
		for _, reason := range said(w) {
			if names[reason] == nil {
				order = append(order, reason)
			}
			names[reason] = append(names[reason], w.Kind+"/"+w.Name+" in "+w.Namespace)
		}
	}
	if len(order) == 0 {
		return
	}
	_, _ = fmt.Fprintf(p.out, "\n%s\n", paint(p.out, s, title))
	for _, reason := range order[:p.limit(len(order))] {
		p.line("  " + reason)
		p.line("    " + text.Some(names[reason], p.limit(len(names[reason]))))
	}
	if rest := len(order) - p.limit(len(order)); rest > 0 {
		p.line(fmt.Sprintf("  and %d more; --all shows them", rest))
	}
}

func diffSummary(s presetdiff.Summary) string {
	sum := fmt.Sprintf("%d of %s affected", s.Affected, text.Count(s.Examined, "workload"))
	if s.Affected > 0 {
		sum += fmt.Sprintf(": %d refused, %d with new conflicts, %d restarted", s.Refused, s.Conflicting, s.Restarted)
	}
	if s.Unchecked > 0 {
		sum += fmt.Sprintf(", %d not checked", s.Unchecked)
	}
	if s.Incomplete {
		sum += ". Not everything could be read"
	}
	return sum + "."
}
