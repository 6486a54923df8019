package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/probe"
	"github.com/podsteward/podsteward/internal/probe/trial"
)

// runProbe gives up a little before the deadline, to have time to say what it was waiting for.
func runProbe(ctx context.Context, task check.Task, clock clock.PassiveClock, deadline time.Time) check.Result {
	left := deadline.Sub(clock.Now())
	left -= min(max(left/4, 2*time.Second), left/2, 10*time.Second)
	if !task.UsesAPI() {
		return probe.NewProber(clock).Run(ctx, task.Check, &task.Probe, left)
	}
	if err := trial.Run(ctx, task, clock, left); err != nil {
		return check.Failure(err)
	}
	return check.Result{}
}

func probeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "probe", Short: "Run a built-in probe, as a checker pod does", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctrl.SetLogger(logr.Discard())
			deadline, err := checkclient.Deadline()
			if err != nil {
				return err
			}
			var task check.Task
			if err := json.Unmarshal([]byte(os.Getenv(check.EnvTask)), &task); err != nil {
				return fmt.Errorf("%s: %w", check.EnvTask, err)
			}
			result := runProbe(ctrl.SetupSignalHandler(), task, clock.RealClock{}, deadline)
			if len(result.Errors) > 0 {
				printMessage(cmd.ErrOrStderr(), "failed", strings.Join(result.Errors, "\n"))
			}
			if err := os.WriteFile(corev1.TerminationMessagePathDefault, result.TerminationMessage(), 0o600); err != nil {
				return err
			}
			return findingsIf(len(result.Errors) > 0)
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use: "serve WORD", Short: "Answer HTTP requests, as the pods of a probe's workload do", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return probe.Serve(ctrl.SetupSignalHandler(), args[0]) },
	})
	return cmd
}
