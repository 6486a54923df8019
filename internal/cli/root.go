// Package cli is the command line: flags, output and exit status. The decisions are made elsewhere.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitOK       = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command that worked, and has reported something that is wrong.
var errFindings = errors.New("something was found")

// Main runs the command that the process's arguments name, and returns its exit status.
func Main() int {
	root := &cobra.Command{
		Use:           "podsteward",
		Short:         "Keep every pod configured as declared, rightly owned, and never stuck in silence",
		Example:       "  podsteward status -A\n  podsteward why deploy/web -n shop",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl podsteward"}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(statusCommand(), doctorCommand(), uiCommand(), versionCommand(), whyCommand(), waitCommand(), dumpCommand(), injectCommand(), presetsCommand(), checksCommand(), hooksCommand(), ownersCommand(), convertCommand(), probeCommand(), operatorCommand())
	addCompletions(root, "")

	switch err := root.Execute(); {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		if isNotInstalled(err) {
			err = fmt.Errorf("podsteward is not installed in this cluster: %w", err)
		}
		for line := range strings.Lines(strings.TrimSpace(err.Error())) {
			printMessage(root.ErrOrStderr(), "error", strings.TrimSpace(line))
		}
		return exitFailure
	}
}

func oneArg(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give %s; see %s --help", what, cmd.CommandPath())
		}
		return nil
	}
}

func findingsIf(found bool) error {
	if found {
		return errFindings
	}
	return nil
}
