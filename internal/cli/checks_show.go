package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func showCheck(cmd *cobra.Command, cluster opened, name string, format outputFormat, now time.Time) error {
	if cluster.namespace == "" {
		return errors.New("a name needs its namespace: use -n instead of -A")
	}
	var c v1.SyntheticCheck
	if err := cluster.Get(cmd.Context(), client.ObjectKey{Namespace: cluster.namespace, Name: name}, &c); err != nil {
		return err
	}
	return printResult(cmd.OutOrStdout(), format, check.Summarize(&c, now), func(out io.Writer) { printCheck(out, &c, now) })
}

func printCheck(out io.Writer, c *v1.SyntheticCheck, now time.Time) {
	b, s := block{out}, check.Summarize(c, now)
	b.title(fmt.Sprintf("%s in %s: %s", s.Name, s.Namespace, checkState(s)))
	b.field("Schedule:", fmt.Sprintf("%s, runner %s, next run: %s", s.Schedule, s.Runner, nextRun(s, now)))
	if s.Silence != nil {
		b.field("Silence:", strings.TrimSuffix("until "+s.Silence.Until.UTC().Format(time.RFC3339)+": "+s.Silence.Reason, ": "))
	}
	if u := s.Uptime; u.Month != "" {
		percent := func(figure string) string { return strings.Replace(cmp.Or(figure, "-")+"%", "-%", "-", 1) }
		b.field("Uptime:", fmt.Sprintf("day %s, week %s, month %s", percent(u.Day), percent(u.Week), percent(u.Month)))
	}
	if s.Stale {
		b.field("Stale:", check.Staleness(c, now).Message)
	}
	if s.RunnerFault != nil {
		b.field("Next:", s.RunnerFault.Advice)
	}
	last := check.LastVerdict(c)
	if s.Healthy == metav1.ConditionFalse {
		last = check.LastFailure(c)
	}
	if s.Reason == v1.ReasonInvalid {
		b.field("Invalid:", s.Message)
	} else if last != nil {
		printRunFields(b, last)
	}
	for _, r := range s.Roots {
		b.field("Root:", check.DescribeRoot(r))
		b.field("Field:", r.Field)
		b.field("Changed:", r.Changed)
		b.field("Evidence:", r.Evidence...)
		b.field("Fix:", r.Fix)
	}
	if len(s.Runs) == 0 {
		return
	}
	rows := [][]string{{"RUN", "RESULT", "STARTED", "TOOK", "NODE", "MESSAGE"}}
	for _, run := range s.Runs {
		message := "-"
		if run.Reason != "" {
			message = text.Bound(run.Reason+": "+check.Explain(&run), 120)
		}
		rows = append(rows, []string{
			strconv.FormatInt(run.Number, 10), string(run.Result), duration.HumanDuration(max(now.Sub(run.StartTime.Time), 0)) + " ago",
			text.Duration(run.Duration.Duration), cmp.Or(run.Node, "-"), message,
		})
	}
	_, _ = fmt.Fprintf(out, "\n%s", table(rows))
}

func printRunFields(b block, run *v1.CheckRun) {
	var phases []string
	for i, took := range []metav1.Duration{run.Timings.DNS, run.Timings.Connect, run.Timings.TLS, run.Timings.FirstByte} {
		if took.Duration > 0 {
			phases = append(phases, []string{"DNS", "connect", "TLS", "first byte"}[i]+" "+took.Round(10*time.Microsecond).String())
		}
	}
	b.field("Timings:", strings.Join(phases, ", "))
	if expiry := run.CertificateExpiry; expiry != nil {
		b.field("TLS until:", expiry.UTC().Format(time.RFC3339))
	}
	b.field("Errors:", run.Errors...)
	b.field("Log:", run.Log...)
	b.field("Next:", run.Advice)
}
