package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the Makefile. For go install, the module's own is used.
var version string

func ownVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, build.Main.Version)
	}
	return version
}

func versionCommand() *cobra.Command {
	var format outputFormat
	cmd := &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  podsteward version -o json", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			info := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{ownVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if format != "" {
				return printAs(cmd.OutOrStdout(), format, info)
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "podsteward %s (%s, %s)\n", info.Version, info.Go, info.Platform)
			return err
		},
	}
	cmd.Flags().VarP(&format, "output", "o", "Print json or yaml")
	return cmd
}
