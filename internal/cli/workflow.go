package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/wait"
)

// A workflow writes annotations for GitHub Actions. Its runner reads commands on both streams, so they go to standard
// error, and leave standard output to the result.
type workflow struct{ out io.Writer }

// guardWorkflow keeps all else that a command prints from passing for a workflow command.
func guardWorkflow(cmd *cobra.Command) workflow {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return workflow{io.Discard}
	}
	w := workflow{cmd.ErrOrStderr()}
	cmd.SetOut(defused{cmd.OutOrStdout()})
	cmd.SetErr(defused{cmd.ErrOrStderr()})
	return w
}

// The runner takes a line for a command if it starts with :: after any space, or has ##[ anywhere.
var commandMark = regexp.MustCompile(`(?m)(^[\s\p{Z}]*:)(:)|(##)(\[)`)

// defused puts a space into each such mark. It must be given whole lines.
type defused struct{ out io.Writer }

func (d defused) Write(lines []byte) (int, error) {
	_, err := d.out.Write(commandMark.ReplaceAll(lines, []byte("$1$3 $2$4")))
	return len(lines), err
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (w workflow) annotate(title string, at manifest.Position, lines ...string) {
	properties := "title=" + escapeProperty.Replace(text.Printable(title))
	if info, err := os.Stat(at.File); err == nil && info.Mode().IsRegular() {
		properties += fmt.Sprintf(",file=%s,line=%d", escapeProperty.Replace(filepath.ToSlash(filepath.Clean(at.File))), max(at.Line, 1))
	}
	for i := range lines {
		lines[i] = text.Printable(lines[i])
	}
	_, _ = fmt.Fprintf(w.out, "::error %s::%s\n", properties, escapeData.Replace(strings.Join(lines, "\n")))
}

func (w workflow) ofError(err error) {
	w.annotate("podsteward wait", manifest.Position{}, err.Error())
}

func (w workflow) ofAnswer(answer wait.Answer, declared positions) {
	// GitHub shows no more for one step.
	const most = 10
	culprits := culpritsOf(answer)
	for _, item := range culprits[:min(len(culprits), most)] {
		lines := []string{item.Message}
		for _, r := range answer.Roots {
			if slices.ContainsFunc(r.Affects, func(a root.Affected) bool { return a.Namespace == item.Namespace && a.Object == item.Object }) {
				lines = slices.Concat(lines, []string{rootTitle(r), r.Message}, r.Evidence, []string{"Fix: " + r.Fix})
			}
		}
		w.annotate(fmt.Sprintf("%s in %s: %s", item.Object, item.Namespace, cmp.Or(string(item.Reason), string(answer.Result))), declared[item.Target], lines...)
	}
}
