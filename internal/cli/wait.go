package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/query/wait"
	"github.com/podsteward/podsteward/internal/query/why"
)

type waitOptions struct {
	waitFlags
	cluster *connection
	format  outputFormat
	timeout time.Duration
}

func waitCommand() *cobra.Command {
	options := waitOptions{cluster: newConnection()}
	cmd := &cobra.Command{
		Use:   "wait TYPE/NAME... | -l SELECTOR | -f FILE | --release NAME [--timeout 10m] [-o json]",
		Short: "Wait for rollouts, and stop with the cause as soon as one cannot succeed",
		Long: `Follow Deployments, StatefulSets, DaemonSets and Jobs until they are rolled out and their hooks have passed. It reads
the cluster with your own credentials and needs no operator. Run it after the apply.

The exit status is 0 if all is rolled out, 1 as soon as something cannot succeed, and 2 on an error or a timeout.`,
		Example: `  kubectl apply -f app.yaml && podsteward wait -f app.yaml
  helm upgrade shop ./chart -n shop && podsteward wait --release shop -n shop
  podsteward wait deploy/web sts/db --timeout 20m`,
		RunE: func(cmd *cobra.Command, args []string) error {
			annotations := guardWorkflow(cmd.Root())
			answer, declared, err := options.follow(cmd, args)
			if err != nil {
				annotations.ofError(err)
				return err
			}
			annotations.ofAnswer(answer, declared)
			if answer.Result == wait.TimedOut {
				return fmt.Errorf("timed out after %s, still waiting for %s", text.Duration(options.timeout), text.Some(namesOf(culpritsOf(answer), answer.Items), 5))
			}
			return findingsIf(answer.Result == wait.Failed)
		},
	}
	flags := cmd.Flags()
	options.cluster.addFlags(flags)
	flags.StringVarP(&options.selector, "selector", "l", "", "Wait for the workloads with these labels, as in app=web")
	flags.StringSliceVarP(&options.files, "filename", "f", nil, "Wait for the workloads in files, folders or - for standard input")
	flags.StringVar(&options.release, "release", "", "Wait for the workloads of this Helm release")
	flags.DurationVar(&options.timeout, "timeout", 10*time.Minute, "How long to wait; 0 is for ever")
	flags.VarP(&options.format, "output", "o", "Print the result as json or yaml; progress goes to standard error")
	return cmd
}

// follow shows the progress, and prints the answer.
func (w waitOptions) follow(cmd *cobra.Command, args []string) (wait.Answer, positions, error) {
	if w.timeout < 0 {
		return wait.Answer{}, nil, errors.New("--timeout cannot be negative")
	}
	choice, declared, err := w.choose(cmd, args, w.cluster.allNamespaces)
	if err != nil {
		return wait.Answer{}, nil, err
	}
	o, err := w.cluster.open()
	if err != nil {
		return wait.Answer{}, nil, err
	}
	declared = settle(&choice, declared, o.namespace)
	board := newBoard(cmd.ErrOrStderr(), w.cluster.clock)
	answer, err := wait.For(cmd.Context(), wait.Question{
		Choice: choice, Reader: o.Reader, Clock: w.cluster.clock, Timeout: w.timeout, Diagnose: o.diagnoser(w.cluster.clock), Show: board.show,
	})
	board.clear()
	if err != nil {
		return answer, nil, err
	}
	warn(cmd.ErrOrStderr(), answer.Warnings)
	return answer, declared, printResult(cmd.OutOrStdout(), w.format, answer, func(out io.Writer) { printWait(out, answer, board.elapsed(), w.cluster.clock.Now()) })
}

// diagnoser asks as podsteward why does.
func (o opened) diagnoser(clock clock.PassiveClock) func(context.Context, wait.Inquiry) (wait.Diagnosis, error) {
	return func(ctx context.Context, in wait.Inquiry) (wait.Diagnosis, error) {
		q := o.question(clock)
		q.Reader, q.Namespace, q.Selector, q.Only, q.ItemsOnly = in.Reader, in.Namespace, in.Selector, in.Concerns, !in.Deep
		if !in.Deep {
			q.Logs = nil
		}
		answer, err := why.Ask(ctx, q)
		return wait.Diagnosis{Troubles: answer.Items, Roots: answer.Roots, Warnings: answer.Warnings}, err
	}
}
