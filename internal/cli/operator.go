package cli

import (
	"flag"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/operator"
)

func operatorCommand() *cobra.Command {
	options := operator.Options{Version: ownVersion()}
	var level slog.Level
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator, as the chart does",
		Example: `  # Outside the cluster, with the chart installed at replicas=0
  podsteward operator --namespace podsteward --webhook-url https://127.0.0.1:9443`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			logger := logr.FromSlogHandler(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			ctrl.SetLogger(logger)
			klog.SetLogger(logger)
			// The HTTP servers write through the standard logger.
			slog.SetDefault(slog.New(logr.ToSlogHandler(logger)))
			cluster, err := ctrl.GetConfig()
			if err != nil {
				return err
			}
			return operator.Run(ctrl.SetupSignalHandler(), cluster, options, clock.RealClock{})
		},
	}
	options.AddFlags(cmd.Flags())
	cmd.Flags().TextVar(&level, "log-level", slog.LevelInfo, "The least severe messages to log: debug, info or error")
	cmd.Flags().AddGoFlag(flag.Lookup("kubeconfig"))
	return cmd
}
