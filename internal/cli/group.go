package cli

import (
	"github.com/spf13/cobra"
)

// group returns a command that only holds others. Without Args and RunE, cobra would answer a misspelt one with success.
func group(name, short, example string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}
