package evidence

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/podsteward/podsteward/internal/cluster/dump"
)

// Warnings say what could not be read, and so what is missing from an answer.
type Warnings []string

// Add adds one, unless it is there.
func (w *Warnings) Add(warning string) {
	if !slices.Contains(*w, warning) {
		*w = append(*w, warning)
	}
}

// Without goes on without something that is not there or is forbidden, and warns of the latter. It returns any other error.
func (w *Warnings) Without(err error, action, consequence string) error {
	switch {
	case apierrors.IsForbidden(err):
		w.Add("you may not " + action + ", so " + consequence)
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err), errors.Is(err, dump.ErrNotSaved):
	default:
		return err
	}
	return nil
}
