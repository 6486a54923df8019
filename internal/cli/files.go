package cli

import (
	"errors"

	"github.com/spf13/cobra"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// visitFiles also returns the misspelt kinds and fields of podsteward's, which are mistakes whether or not the command
// has a use for them.
func visitFiles(cmd *cobra.Command, paths []string, visit func(*manifest.Object)) (mistakes, err error) {
	known := scheme.New()
	skipped, err := manifest.Read(paths, cmd.InOrStdin(), func(object *manifest.Object) {
		visit(object)
		if object.GroupVersionKind().Group != v1.GroupVersion.Group {
			return
		}
		if blank, err := known.New(object.GroupVersionKind()); err != nil {
			mistakes = errors.Join(mistakes, object.Errorf("%s has no such kind", object.APIVersion))
		} else {
			mistakes = errors.Join(mistakes, object.DecodeStrict(blank))
		}
	})
	for _, file := range skipped {
		printMessage(cmd.ErrOrStderr(), "warning", file+": skipped, because it holds no Kubernetes object")
	}
	return mistakes, err
}

func readFiles(cmd *cobra.Command, paths []string) (objects []manifest.Object, mistakes, err error) {
	mistakes, err = visitFiles(cmd, paths, func(object *manifest.Object) { objects = append(objects, *object) })
	return objects, mistakes, err
}
