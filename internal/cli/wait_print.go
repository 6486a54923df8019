package cli

import (
	"fmt"
	"io"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/wait"
	"github.com/podsteward/podsteward/internal/query/why"
)

// printWait ends with what matters most, since the end of a log is what is read.
func printWait(out io.Writer, answer wait.Answer, elapsed string, now time.Time) {
	succeeded := wait.In(wait.Succeeded, answer.Items)
	if answer.Result == wait.Succeeded {
		printItems(out, succeeded, answer.Items)
		_, _ = fmt.Fprintln(out, paint(out, bold, "Succeeded after "+elapsed+"."))
		return
	}
	culprits := culpritsOf(answer)
	printRoots(out, answer.Roots)
	for _, item := range culprits[:min(len(culprits), screenful)] {
		printDetails(out, item, answer.Roots, now)
	}
	printItems(out, culprits, answer.Items)
	if answer.Result == wait.Failed {
		verdict := "Failed after " + elapsed
		if len(answer.Items) > 1 {
			verdict += fmt.Sprintf(": %d failed, %d succeeded, %d still under way", len(culprits), len(succeeded), len(wait.In(wait.Waiting, answer.Items)))
		}
		_, _ = fmt.Fprintln(out, paint(out, red, verdict+"."))
	}
}

// culpritsOf returns the items that failed or, if the time ran out, those that took too long.
func culpritsOf(answer wait.Answer) []wait.Item {
	if answer.Result == wait.TimedOut {
		return wait.In(wait.Waiting, answer.Items)
	}
	return wait.In(wait.Failed, answer.Items)
}

func printItems(out io.Writer, items, all []wait.Item) {
	for i, name := range namesOf(items, all) {
		if items[i].Revision != "" {
			name += ", revision " + items[i].Revision
		}
		_, _ = fmt.Fprintln(out, text.Printable(name+": "+items[i].Message))
	}
}

// printDetails ends with an empty line if it prints any.
func printDetails(out io.Writer, item wait.Item, roots []*root.Root, now time.Time) {
	if item.Run != nil && item.Run.Status.Phase != v1.HookSucceeded && item.Run.Status.Phase != v1.HookRollingOut {
		printHookRun(out, item.Run, now)
		_, _ = fmt.Fprintln(out)
	}
	for _, group := range triage.Groups(item.Troubles) {
		if !group[0].OfHook {
			printGroup(block{out}, group, why.Answer{Now: now, Roots: roots})
			_, _ = fmt.Fprintln(out)
		}
	}
}
