package inject

import (
	"context"
	"errors"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/state"
)

// ReviewEphemeral is a webhook.Reviewer for the ephemeral containers that are added to a pod. It refuses none.
func (i *Injector) ReviewEphemeral(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	if !i.Catalog.Synced() {
		return nil, state.ErrNotSynced
	}
	before, after := &corev1.Pod{}, &corev1.Pod{}
	if err := errors.Join(utiljson.Unmarshal(request.OldObject.Raw, before), utiljson.Unmarshal(request.Object.Raw, after)); err != nil {
		return nil, fmt.Errorf("decoding the pod: %w", err)
	}
	// The API server keeps nothing else of the request, so nothing else in it may choose the presets.
	pod := before.DeepCopy()
	pod.Spec.EphemeralContainers = after.Spec.EphemeralContainers
	presets, around, err := i.Catalog.For(ctx, &pod.ObjectMeta)
	if err != nil {
		return nil, err
	}
	return allow(preset.RewriteEphemeral(before, pod, presets, around))
}
