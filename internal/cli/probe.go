package cli

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/checkclient"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/probe"
)

// The kubelet keeps only the end of a longer termination message.
const maxTerminationMessage = 4000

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
			fault := probe.Run(ctrl.SetupSignalHandler(), task, clock.RealClock{}, deadline)
			if fault == nil {
				return nil
			}
			printMessage(cmd.ErrOrStderr(), "failed", fault.Error())
			if err := os.WriteFile(corev1.TerminationMessagePathDefault, []byte(text.Bound(fault.Error(), maxTerminationMessage)), 0o600); err != nil {
				return err
			}
			return errFindings
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use: "serve WORD", Short: "Answer HTTP requests, as the pods of a probe's workload do", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return probe.Serve(ctrl.SetupSignalHandler(), args[0]) },
	})
	return cmd
}
