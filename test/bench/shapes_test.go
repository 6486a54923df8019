package bench

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/backstage"
)

// plant writes objects straight to etcd, until the benchmark ends.
func plant[T client.Object](b *testing.B, resource string, objects []T) {
	var entries []backstage.Entry
	for _, object := range objects {
		kind, err := cluster.GroupVersionKindFor(object)
		require.NoError(b, err)
		object.GetObjectKind().SetGroupVersionKind(kind)
		object.SetResourceVersion("")
		encoded, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), object)
		require.NoError(b, err)
		entries = append(entries, backstage.Entry{Key: []byte("/registry/" + resource + "/" + object.GetNamespace() + "/" + object.GetName()), Value: encoded})
	}
	require.NoError(b, store.Put(b.Context(), entries))
	b.Cleanup(func() { assert.NoError(b, store.Delete(context.WithoutCancel(b.Context()), entries)) })
}

// storedPod returns the fleet's, with its status.
func storedPod(b *testing.B) *corev1.Pod {
	pod := &corev1.Pod{}
	require.NoError(b, runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), fleet.healthy.Value, pod))
	return pod
}

// reportPeak waits until the operator has counted so many pods in a state, and has come to rest.
func reportPeak(b *testing.B, operator process, state string, pods int) {
	await(b, func(t *assert.CollectT) {
		require.GreaterOrEqual(t, metric(t, "podsteward_preset_pods", `preset="fleet"`, `state="`+state+`"`), float64(pods))
	})
	awaitQuiet(b)
	report(b, operator.peak(b), "peak-MiB")
	profile(b, "heap", "gc=1")
}

// statefulSets have pods that each have labels, a host name and a claim of their own.
func statefulSets(b *testing.B) {
	origin := storedPod(b)
	var sets []*appsv1.StatefulSet
	var pods []*corev1.Pod
	for i := range usualSize {
		namespace, index := fmt.Sprintf("sets-%04d", i/podsPerNamespace), strconv.Itoa(i%podsPerDeployment)
		if i%podsPerNamespace == 0 {
			createNamespace(b, namespace, map[string]string{"fleet": "true"})
		}
		if i%podsPerDeployment == 0 {
			spec := fleet.deployment.Spec
			sets = append(sets, &appsv1.StatefulSet{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("db-", i), UID: uuid.NewUUID(), Labels: fleet.deployment.Labels},
				Spec:       appsv1.StatefulSetSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template},
			})
		}
		set, pod := sets[len(sets)-1], origin.DeepCopy()
		pod.Namespace, pod.GenerateName, pod.Name, pod.UID = namespace, set.Name+"-", set.Name+"-"+index, uuid.NewUUID()
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
		delete(pod.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		pod.Labels[appsv1.ControllerRevisionHashLabelKey], pod.Labels[appsv1.StatefulSetPodNameLabel], pod.Labels[appsv1.PodIndexLabel] = set.Name+"-5d8f7c9b6", pod.Name, index
		pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, set.Name
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: "claim", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "claim-" + pod.Name},
		}})
		pods = append(pods, pod)
	}
	plant(b, "statefulsets", sets)
	plant(b, "pods", pods)
	reportPeak(b, startOperator(b), "current", fleet.size+usualSize)
}

// barePods are in one namespace. All are pending, and all have missed the fleet's preset.
func barePods(b *testing.B) {
	const namespace = "bare"
	createNamespace(b, namespace, map[string]string{"fleet": "true"})
	origin := storedPod(b)
	origin.Namespace, origin.GenerateName, origin.OwnerReferences, origin.Annotations, origin.Spec.NodeName = namespace, "", nil, nil, ""
	for i := range origin.Spec.Containers {
		container := &origin.Spec.Containers[i]
		container.Env = slices.DeleteFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == "REGION" })
	}
	origin.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: metav1.Now(),
		Message: "0/100 nodes are available: 100 Insufficient cpu. preemption: 0/100 nodes are available: 100 No preemption victims found for incoming pod.",
	}}}
	var pods []*corev1.Pod
	for i := range usualSize {
		pod := origin.DeepCopy()
		pod.Name, pod.UID = fmt.Sprint("task-", i), uuid.NewUUID()
		pods = append(pods, pod)
	}
	plant(b, "pods", pods)
	operator := startOperator(b)
	await(b, func(t *assert.CollectT) {
		require.GreaterOrEqual(t, metric(t, "podsteward_stuck_pods"), float64(usualSize))
	})
	reportPeak(b, operator, "missed", usualSize)
}
