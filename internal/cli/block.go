package cli

import (
	"fmt"
	"io"
	"os"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// A block is a title and some labelled lines. All of them may hold other people's text.
type block struct{ out io.Writer }

func (b block) title(title string) { _, _ = fmt.Fprintln(b.out, paint(b.out, bold, title)) }

func (b block) field(label string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			_, _ = fmt.Fprintf(b.out, "  %s%s\n", paint(b.out, faint, fmt.Sprintf("%-11s", label)), text.Printable(line))
			label = ""
		}
	}
}

// A style is the parameter of an SGR escape.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	yellow style = "33"
)

// paint makes a text printable and, for a terminal that wants it, gives it a style.
func paint(out io.Writer, s style, words string) string {
	if !isTerminal(out) || os.Getenv("NO_COLOR") != "" {
		return text.Printable(words)
	}
	return "\x1b[" + string(s) + "m" + text.Printable(words) + "\x1b[0m"
}

func isTerminal(out io.Writer) bool {
	return printers.IsTerminal(out) && os.Getenv("TERM") != "dumb"
}
