package cli

import (
	"errors"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

var kindName = regexp.MustCompile(`^[A-Z][-A-Za-z0-9]*$`)

// visitFiles also returns the misspelt kinds and fields of podsteward's, which are mistakes whether or not the command
// has a use for them.
func visitFiles(cmd *cobra.Command, paths []string, visit func(*manifest.Object)) (mistakes, err error) {
	known := scheme.New()
	skipped, err := manifest.Read(paths, cmd.InOrStdin(), func(object *manifest.Object) {
		visit(object)
		switch kind := object.GroupVersionKind(); {
		case kind.Group == v1.GroupVersion.Group && known.Recognizes(kind):
			blank, _ := known.New(kind)
			mistakes = errors.Join(mistakes, object.DecodeStrict(blank))
		case kind.Group == v1.GroupVersion.Group:
			mistakes = errors.Join(mistakes, object.Errorf("%s has no such kind", object.APIVersion))
		// Other projects have kinds such as VPC.
		case !kindName.MatchString(kind.Kind), kind.Kind == strings.ToUpper(kind.Kind) && known.IsVersionRegistered(kind.GroupVersion()):
			printMessage(cmd.ErrOrStderr(), "warning", object.Errorf("its kind seems misspelt, so it is taken for an unknown one").Error())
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
