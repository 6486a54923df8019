package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/query/owners"
	"github.com/podsteward/podsteward/internal/ui"
)

func uiCommand() *cobra.Command {
	from := newSource()
	var port uint16
	var stuckFor time.Duration
	cmd := &cobra.Command{
		Use:   "ui [-A] [-f FILE] [--port PORT]",
		Short: "Serve a live, read-only page of the roots and of all that status shows",
		Long: `Serve the page on 127.0.0.1 until interrupted. It reads the cluster with your own credentials, so anyone who can reach
that address on this machine sees what you may see. With -f, it shows a dump or a support bundle instead.`,
		Example: `  podsteward ui -A
  podsteward ui -n shop --port 0
  podsteward ui -f must-gather.tar.gz`,
		Args: func(cmd *cobra.Command, args []string) error { return cobra.NoArgs(cmd, from.withoutFiles(args)) },
		RunE: from.run(func(cmd *cobra.Command, _ []string, opened opened) error {
			ctx := ctrl.SetupSignalHandler()
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
			if err != nil {
				return fmt.Errorf("%w; choose another with --port", err)
			}
			page := &ui.Server{Question: opened.question(from.clock), Tree: func(ctx context.Context, namespace, object string) (owners.Tree, error) {
				there := opened
				there.namespace = namespace
				tree, _, err := there.tree(ctx, []string{object}, nil)
				return tree, err
			}}
			if cmd.Flags().Changed("stuck-for") {
				page.Question.StuckFor = &stuckFor
			}
			server := &http.Server{Handler: page.Handler(ctx), ReadHeaderTimeout: 10 * time.Second}
			context.AfterFunc(ctx, func() { _ = server.Close() })
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "Open http://%s\n", listener.Addr())
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		}),
	}
	from.addFlags(cmd.Flags())
	cmd.Flags().Uint16Var(&port, "port", 8411, "The port, or 0 for any that is free")
	addStuckFor(cmd, &stuckFor)
	return cmd
}
