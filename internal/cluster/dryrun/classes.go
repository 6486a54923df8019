package dryrun

import (
	"context"
	"fmt"

	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/preset"
)

// missingClasses warns of those that a preset names and that do not exist. They may follow in the same kubectl apply,
// so the preset is not at fault. It passes over what it cannot read.
func (v *Validator) missingClasses(ctx context.Context, p *preset.Preset) (warnings []string) {
	check := func(field, kind, name string, class client.Object) {
		if name != "" && apierrors.IsNotFound(v.Live.Get(ctx, client.ObjectKey{Name: name}, class)) {
			warnings = append(warnings, fmt.Sprintf("%s: there is no %s %s, and until there is, the API server refuses the pods that get the preset", field, kind, name))
		}
	}
	check("spec.priorityClassName", "PriorityClass", p.Spec.PriorityClassName, &schedulingv1.PriorityClass{})
	check("spec.runtimeClassName", "RuntimeClass", p.Spec.RuntimeClassName, &nodev1.RuntimeClass{})
	return warnings
}
