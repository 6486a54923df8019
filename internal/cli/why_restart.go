package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/restart"
	"github.com/podsteward/podsteward/internal/query/why"
)

// restartFlags are those of why that ask about a restart.
type restartFlags struct {
	asked bool
	node  string
}

func (f *restartFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.asked, "if-restarted", false, "Say whether the running pods would come back if they were replaced now")
	cmd.Flags().StringVar(&f.node, "node", "", "With --if-restarted, ask about a drain of this node, in all namespaces unless -n is given")
}

func (f *restartFlags) check(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case given("node") && !f.asked:
		return errors.New("--node goes with --if-restarted")
	case given("node") && f.node == "":
		return errors.New("--node needs a name")
	case given("stuck-for") && f.asked:
		return errors.New("--stuck-for does not go with --if-restarted")
	}
	return nil
}

func (f *restartFlags) question(cmd *cobra.Command, o opened, about why.Question) restart.Question {
	q := restart.Question{Scope: about.Scope, Clock: about.Clock, CustomKinds: about.CustomKinds, Node: f.node, Writer: o.client}
	// A drain takes no notice of the kubeconfig's namespace.
	if f.node != "" && q.Name == "" && !cmd.Flags().Changed("namespace") {
		q.Namespace = ""
	}
	return q
}

func printForecast(stdout, stderr io.Writer, format whyFormat, strict bool, q why.Question, answer restart.Answer) (err error) {
	if format.outputFormat == htmlFormat {
		err = forecastReportOf(q, answer).Write(stdout)
	} else {
		err = printResult(stdout, format.outputFormat, answer, func(out io.Writer) {
			printRoots(out, answer.Roots)
			_, _ = fmt.Fprintln(out, forecastInBrief(answer))
		})
	}
	warn(stderr, answer.Warnings)
	inDoubt := len(answer.Items)+len(answer.Warnings) > 0
	return cmp.Or(err, findingsIf(len(answer.Items) > answer.Count(root.Unsure) || (strict && inDoubt)))
}

func forecastInBrief(answer restart.Answer) string {
	var parts []string
	for _, part := range []struct {
		result root.Result
		words  string
	}{{root.WouldNotReturn, "would not come back"}, {root.BlocksDrain, "would block the drain"}, {root.Unsure, "may not come back as before"}} {
		if n := answer.Count(part.result); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", part.words))
		}
	}
	pods := text.Count(answer.Pods, "pod")
	switch {
	case answer.Pods == 0:
		return "No running pod would be replaced. podsteward why finds the workloads that lack their pods already."
	case len(parts) > 0:
		return "Of " + pods + ", " + strings.Join(parts, ", ") + "."
	case len(answer.Warnings) > 0:
		return pods + " would come back, as far as could be checked."
	}
	return pods + " would come back."
}
