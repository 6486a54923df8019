package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/why"
)

func printAnswer(stdout, stderr io.Writer, format whyFormat, q why.Question, answer why.Answer) error {
	var err error
	switch format.outputFormat {
	case htmlFormat:
		err = reportOf(q, answer).Write(stdout)
	case "json", "yaml":
		err = printAs(stdout, format.outputFormat, answer)
	default:
		printRoots(stdout, answer.Roots)
		for i, group := range triage.Groups(answer.Items) {
			if i > 0 {
				_, err = fmt.Fprintln(stdout)
			}
			printGroup(block{stdout}, group, answer)
		}
		if len(answer.Items) == 0 {
			_, err = fmt.Fprintln(stdout, text.Printable(allClear(q, answer)))
		}
		for _, note := range notes(q, answer) {
			printMessage(stderr, "note", note)
		}
	}
	warn(stderr, answer.Warnings)
	return cmp.Or(err, findingsIf(len(answer.Items) > 0))
}

func allClear(q why.Question, answer why.Answer) string {
	if len(answer.Roots) > 0 {
		return "No pod is stuck, but see the " + text.Count(len(answer.Roots), "root") + " above."
	}
	switch {
	case q.Kind.Kind == "Pod":
		return "Pod " + q.Name + " is not stuck."
	case q.Name != "":
		return "No pod of " + q.Kind.Kind + "/" + q.Name + " is stuck."
	case q.SavedAt != nil:
		return "Nothing is stuck in the files (" + text.Count(answer.Pods, "pod") + ")."
	}
	return "Nothing is stuck in " + cmp.Or(q.Namespace, "any namespace") + " (" + text.Count(answer.Pods, "pod") + ")."
}

// notes say what was left out on purpose, so that it is not a surprise.
func notes(q why.Question, answer why.Answer) []string {
	var notes []string
	faults := answer.NewFaults()
	if len(faults) > 0 {
		notes = append(notes, "too new to count as stuck: "+subjects(faults)+"; see why with --stuck-for 0")
	}
	if (q.Name != "" || q.StuckFor != nil) && len(faults) == 0 && len(answer.Young) > 0 {
		notes = append(notes, "slow, but not for long enough yet: "+subjects(answer.Young))
	}
	if len(answer.Replaced) > 0 {
		notes = append(notes, "failed earlier, and no longer needed: "+subjects(answer.Replaced)+"; name a pod to see why")
	}
	return notes
}

func subjects(troubles []*triage.Trouble) string {
	return triage.Group(troubles).Some(3, func(t *triage.Trouble) string { return cmp.Or(t.Pod, t.Owner) })
}

func printGroup(b block, group triage.Group, answer why.Answer) {
	t, now := group.Example(), answer.Now
	var extent []string
	if len(group) > 1 {
		extent = append(extent, text.Count(len(group), "pod"))
	}
	if since := group[0].Since; !since.IsZero() && now.After(since.Time) {
		extent = append(extent, "for "+duration.HumanDuration(now.Sub(since.Time)))
	}
	title := fmt.Sprintf("%s in %s: %s", cmp.Or(t.Owner, "Pod/"+t.Pod), cmp.Or(t.Namespace, "default"), t.Cause)
	if len(extent) > 0 {
		title += " (" + strings.Join(extent, ", ") + ")"
	}
	b.title(title)
	if t.Owner != "" {
		b.field("Pods:", group.Some(3, func(t *triage.Trouble) string { return t.Pod }))
	}
	b.field("Container:", group.Some(3, func(t *triage.Trouble) string { return t.Container }))
	b.field("Node:", group.Some(3, func(t *triage.Trouble) string { return t.Node }))
	b.field("Message:", t.Message)
	b.field("Also:", t.Evidence...)
	b.field("Log:", t.Log...)
	next := t.Advice
	if i := slices.IndexFunc(answer.Roots, func(r *root.Root) bool { return r.Supersedes(t) }); i >= 0 && i < screenful {
		next = "fix the root above, on " + answer.Roots[i].Object
	}
	b.field("Next:", next)
}
