package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

func readFiles(cmd *cobra.Command, paths []string) ([]manifest.Object, error) {
	objects, err := readUnchecked(cmd, paths)
	return objects, cmp.Or(err, checkOurs(objects))
}

func readUnchecked(cmd *cobra.Command, paths []string) ([]manifest.Object, error) {
	objects, skipped, err := manifest.Read(paths, cmd.InOrStdin())
	for _, file := range skipped {
		tell(cmd.ErrOrStderr(), "warning", file+": skipped, because it holds no Kubernetes object")
	}
	return objects, err
}

// checkOurs makes a misspelt kind or field of podsteward's an error, whether or not the command has a use for it.
func checkOurs(objects []manifest.Object) (errs error) {
	known := scheme.New()
	for i := range objects {
		if object := &objects[i]; object.GroupVersionKind().Group == v1.GroupVersion.Group {
			if blank, err := known.New(object.GroupVersionKind()); err != nil {
				errs = errors.Join(errs, object.Errorf("%s has no such kind", object.APIVersion))
			} else {
				errs = errors.Join(errs, object.DecodeStrict(blank))
			}
		}
	}
	return errs
}
