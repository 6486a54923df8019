// Package presetguard is the webhook that refuses invalid presets, and warns of those that will surprise.
package presetguard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/state"
	"github.com/podsteward/podsteward/internal/webhook"
)

const maxForeseen = 8

// Guard reviews the creation of presets and changes to their specs.
type Guard struct {
	Validator *dryrun.Validator
	Catalog   *state.Presets
	// Reserve has the API server send the preset's pods to the injection webhook from now on.
	Reserve func(context.Context, *preset.Preset) error
	// OverLimit says why the webhook configuration has no room for a required preset. It is nil if there is room.
	OverLimit func(context.Context, *preset.Preset) *field.Error
}

// Review is a webhook.Reviewer.
func (g *Guard) Review(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	if webhook.Asks(request, admission.AskCovering) && request.Namespace != "" {
		return g.covering(ctx, request.Namespace)
	}
	object := preset.Blank(types.NamespacedName{Namespace: request.Namespace})
	if err := utiljson.Unmarshal(request.Object.Raw, object); err != nil {
		return webhook.Refuse(apierrors.NewBadRequest(fmt.Sprintf("the preset cannot be read: %v", err))), nil
	}

	var warnings []string
	p, err := g.Validator.Validate(ctx, object)
	if invalid, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return webhook.Refuse(invalid), nil
	} else if err != nil {
		warnings = append(warnings, err.Error())
	}
	warnings = append(warnings, p.Advise()...)

	if g.Catalog.IsExempt(request.Namespace) {
		warnings = append(warnings, fmt.Sprintf("namespace %s is exempt from podsteward, so the preset has no effect", request.Namespace))
	} else {
		if excess := g.OverLimit(ctx, p); excess != nil {
			return webhook.Refuse(apierrors.NewInvalid(v1.GroupVersion.WithKind(p.ID.Kind()).GroupKind(), object.GetName(), field.ErrorList{excess})), nil
		}
		warnings = append(warnings, g.foresee(ctx, p)...)
		// Without this, a pod that follows its preset in one kubectl apply would usually come too early.
		if !webhook.IsDryRun(request) {
			if err := g.Reserve(ctx, p); err != nil {
				logf.Log.Error(err, "Could not register a preset ahead of its creation", "preset", p.Key())
			}
		}
	}

	for i := range warnings {
		warnings[i] = text.Message(warnings[i])
	}
	return &admissionv1.AdmissionResponse{Allowed: true, Warnings: warnings}, nil
}

// foresee warns of other presets and of Pod Security levels. It only gives advice, so it passes over what cannot be read.
func (g *Guard) foresee(ctx context.Context, p *preset.Preset) []string {
	namespaces, _ := g.Catalog.CoveredBy(ctx, p)
	var warnings []string
	covered := sets.New[string]()
	for _, namespace := range namespaces {
		covered.Insert(namespace[corev1.LabelMetadataName])
		if warning := p.BreaksPodSecurity(namespace); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	others := slices.DeleteFunc(g.Catalog.All(), func(other *preset.Preset) bool {
		if other.ID.IsCluster() {
			return !p.ID.IsCluster() && !slices.ContainsFunc(namespaces, other.Covers)
		}
		return !covered.Has(other.Key().Namespace)
	})
	warnings = append(warnings, p.Overlaps(others)...)

	slices.Sort(warnings)
	if extra := len(warnings) - maxForeseen; extra > 0 {
		warnings = append(warnings[:maxForeseen], fmt.Sprintf("and %d more such warnings", extra))
	}
	return warnings
}
