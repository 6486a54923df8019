package cli

import (
	"github.com/spf13/cobra"

	"github.com/podsteward/podsteward/internal/query/owners"
)

func ownersCommand() *cobra.Command {
	cmd := group("owners", "Audit, draw and repair owner references", `  podsteward owners audit -A
  podsteward owners tree deploy/web --if-deleted`)
	cmd.AddCommand(ownersAuditCommand(), ownersRepairCommand(), ownersTreeCommand())
	return cmd
}

func (o opened) gather(cmd *cobra.Command, namespace string) (*owners.Graph, error) {
	meter := newMeter(cmd.ErrOrStderr())
	defer meter.clear()
	return owners.Gather(cmd.Context(), o.ownersSource(namespace, meter.show))
}

func (o opened) ownersSource(namespace string, progress func(string)) owners.Source {
	return owners.Source{Reader: o.Reader, Discovery: o.discovery, Saved: o.saved, Namespace: namespace, Progress: progress}
}
