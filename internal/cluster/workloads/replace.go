package workloads

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Delete removes the very pod that was judged, in the state that it was judged in.
func Delete(ctx context.Context, c client.Client, pod *kubepod.Pod, dryRun []string) error {
	return c.Delete(ctx, named(pod), client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion},
		client.PropagationPolicy(metav1.DeletePropagationBackground), &client.DeleteOptions{DryRun: dryRun})
}

// Evict requires only the UID. An eviction writes a condition to the pod first, so its version would never match.
func Evict(ctx context.Context, c client.Client, pod *kubepod.Pod, dryRun []string) error {
	return c.SubResource("eviction").Create(ctx, named(pod), &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &pod.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground), DryRun: dryRun,
	}})
}

func named(pod *kubepod.Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
}

// RollOut does what kubectl rollout restart does, with a value that makes doing it twice the same as once. An empty one
// takes the annotation out.
func RollOut(ctx context.Context, c client.Client, ref corev1.ObjectReference, value string, dryRun []string) error {
	object := owners.Metadata(ref.GroupVersionKind())
	object.Namespace, object.Name = ref.Namespace, ref.Name
	encoded := "null"
	if value != "" {
		encoded = strconv.Quote(value)
	}
	patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "spec": {"template": {"metadata": {"annotations": {%q: %s}}}}}`, ref.UID, v1.RolloutAnnotation, encoded)
	return c.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch), &client.PatchOptions{DryRun: dryRun})
}
