package dryrun

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CreatePod turns a pod into what would be stored. It goes the way of a real one: through the API server, its webhook
// configuration, the Service, and admission.
func CreatePod(ctx context.Context, c client.Writer, pod *corev1.Pod) error {
	return c.Create(ctx, pod, client.DryRunAll)
}
