package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/wait"
)

const (
	// boardRows fits any terminal: the cursor cannot go back to a line that has scrolled away.
	boardRows = 12
	// heartbeat keeps a CI system from taking a quiet job for one that hangs.
	heartbeat = time.Minute
)

// A board shows how a wait stands: in place on a terminal, and anywhere else as a line for each change.
type board struct {
	out      io.Writer
	clock    clock.PassiveClock
	inPlace  bool
	start    time.Time
	lastLine time.Time
	// said has the last message of each item, and under the zero target that of an outage.
	said map[wait.Target]string
	// drawn counts the lines on the terminal.
	drawn int
}

func newBoard(out io.Writer, clock clock.PassiveClock) *board {
	return &board{out: out, clock: clock, inPlace: isTerminal(out), start: clock.Now(), lastLine: clock.Now(), said: map[wait.Target]string{}}
}

func (b *board) elapsed() string { return text.Duration(b.clock.Since(b.start).Round(time.Second)) }

func (b *board) show(items []wait.Item, err error) {
	outage := ""
	if err != nil {
		outage = "The cluster cannot be read, trying again: " + err.Error()
	}
	if b.inPlace {
		b.draw(items, outage)
	} else {
		b.log(items, outage)
	}
}

func (b *board) log(items []wait.Item, outage string) {
	// The errors of one outage differ in their addresses and ports.
	switch wasOut := b.said[wait.Target{}] != ""; {
	case outage != "" && !wasOut:
		b.line(outage)
	case outage == "" && wasOut:
		b.line("The cluster can be read again")
	}
	b.said[wait.Target{}] = outage
	for i, name := range namesOf(items, items) {
		if item := items[i]; item.Message != b.said[item.Target] {
			b.said[item.Target] = item.Message
			b.line(name + ": " + item.Message)
		}
	}
	if b.clock.Since(b.lastLine) >= heartbeat {
		b.line(cmp.Or(outage, "Still waiting for "+text.Some(namesOf(wait.In(wait.Waiting, items), items), 5)))
	}
}

func (b *board) line(words string) {
	b.lastLine = b.clock.Now()
	_, _ = fmt.Fprintf(b.out, "%6s  %s\n", b.elapsed(), text.Printable(words))
}

func (b *board) draw(items []wait.Item, outage string) {
	waiting := wait.In(wait.Waiting, items)
	shown := slices.Concat(waiting, wait.In(wait.Succeeded, items))[:min(len(items), boardRows)]
	var rows [][]string
	for i, name := range namesOf(shown, items) {
		rows = append(rows, []string{"  " + name, shown[i].Message})
	}
	title := fmt.Sprintf("Waiting for %d of %s (%s)", len(waiting), text.Count(len(items), "workload"), b.elapsed())
	if outage != "" {
		title = outage
	}
	// Without wrapping, each row takes one line whatever the width.
	const wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	_, _ = fmt.Fprint(b.out, b.erasure(), wrapOff, paint(b.out, bold, title), "\n", string(table(rows)), wrapOn)
	b.drawn = len(rows) + 1
}

func (b *board) erasure() string {
	if b.drawn == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dF\x1b[J", b.drawn)
}

func (b *board) clear() {
	_, _ = io.WriteString(b.out, b.erasure())
	b.drawn = 0
}

// namesOf gives the namespaces too, if all items do not share one.
func namesOf(items, all []wait.Item) []string {
	several := slices.ContainsFunc(all, func(item wait.Item) bool { return item.Namespace != all[0].Namespace })
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Object
		if several {
			names[i] += " in " + item.Namespace
		}
	}
	return names
}
