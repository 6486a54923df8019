// Package checkguard is the webhook that refuses a check with a mistake which its CRD cannot see, and warns of one that
// will surprise.
package checkguard

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/webhook"
)

// Guard reviews the creation of checks and changes to their specs.
type Guard struct{ Clock clock.PassiveClock }

// Review is a webhook.Reviewer.
func (g Guard) Review(_ context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	var c v1.SyntheticCheck
	if err := utiljson.Unmarshal(request.Object.Raw, &c); err != nil {
		return webhook.Refuse(apierrors.NewBadRequest(fmt.Sprintf("the check cannot be read: %v", err))), nil
	}
	if invalid := check.Validate(&c.Spec); len(invalid) > 0 {
		return webhook.Refuse(apierrors.NewInvalid(check.Kind.GroupKind(), c.Name, invalid)), nil
	}
	response := &admissionv1.AdmissionResponse{Allowed: true}
	for _, warning := range check.Advise(&c.Spec, g.Clock.Now()) {
		response.Warnings = append(response.Warnings, text.Message(warning))
	}
	return response, nil
}
