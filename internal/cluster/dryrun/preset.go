// Package dryrun asks the API server what it would do.
package dryrun

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

// Validator tells whether a preset can make valid pods.
type Validator struct {
	Client client.Writer
	Live   client.Reader
	// Namespace is the operator's own.
	Namespace string
}

// Validate returns the compiled preset. The error is an apierrors.IsInvalid one only if the preset is at fault.
//
// The trial is the dry-run creation of a PodTemplate. The API server checks that as it would a pod, but it takes no
// right to run anything, and no quota or Pod Security level gets in the way.
func (v *Validator) Validate(ctx context.Context, object v1.Preset) (*preset.Preset, error) {
	kind := v1.GroupVersion.WithKind(preset.IDOf(object).Kind()).GroupKind()
	p, errs := preset.Compile(object)
	if len(errs) > 0 {
		return nil, apierrors.NewInvalid(kind, object.GetName(), errs)
	}

	trial := p.Trial()
	tried := &corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{Namespace: v.Namespace, Name: "podsteward-trial"}, Template: *trial.Template.DeepCopy()}
	err := v.Client.Create(ctx, tried, client.DryRunAll)
	if err == nil {
		return p.WithAdvice(append(trial.Dropped(&tried.Template), v.missingClasses(ctx, p)...)), nil
	}
	var causes []metav1.StatusCause
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil {
		causes = trial.Blame(status.ErrStatus.Details.Causes)
	}
	if len(causes) == 0 {
		return p, fmt.Errorf("the API server could not check the preset's content: %s", err.Error())
	}
	problems := make([]string, len(causes))
	for i, cause := range causes {
		problems[i] = cause.Field + ": " + cause.Message
	}
	return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
		Status:  metav1.StatusFailure,
		Code:    http.StatusUnprocessableEntity,
		Reason:  metav1.StatusReasonInvalid,
		Message: fmt.Sprintf("%s %q is invalid: %s", kind, object.GetName(), strings.Join(problems, "; ")),
		Details: &metav1.StatusDetails{Group: kind.Group, Kind: kind.Kind, Name: object.GetName(), Causes: causes},
	}}
}
