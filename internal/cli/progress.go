package cli

import (
	"fmt"
	"io"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// progress says each new state once.
type progress struct {
	out  io.Writer
	last string
}

func (p *progress) say(state string) {
	if state != p.last {
		p.last = state
		_, _ = fmt.Fprintln(p.out, text.Printable(state))
	}
}

// A meter is one line of a terminal that shows how far a long scan has come. Anywhere else it shows nothing.
type meter struct{ out io.Writer }

func newMeter(out io.Writer) meter {
	if !isTerminal(out) {
		out = io.Discard
	}
	return meter{out}
}

func (m meter) show(state string) { _, _ = fmt.Fprint(m.out, "\r\x1b[K", text.Printable(state)) }

func (m meter) clear() { m.show("") }
