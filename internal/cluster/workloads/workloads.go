// Package workloads reads pods and their controllers whole, and replaces pods.
package workloads

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Blank returns an empty workload of a built-in kind.
func Blank(kind schema.GroupKind) (client.Object, error) {
	blank, err := clientscheme.Scheme.New(kind.WithVersion("v1"))
	object, _ := blank.(client.Object)
	return object, err
}

// Get returns a workload of a built-in kind. The error is owner.ErrGone if it has gone or is being deleted.
func Get(ctx context.Context, from client.Reader, ref corev1.ObjectReference) (client.Object, error) {
	object, err := Blank(ref.GroupVersionKind().GroupKind())
	if err != nil {
		return nil, err
	}
	return object, get(ctx, from, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, ref.UID, object)
}

// GetController is Get for the controller of a pod that has one.
func GetController(ctx context.Context, from client.Reader, pod metav1.Object) (client.Object, error) {
	return Get(ctx, from, owner.In(*metav1.GetControllerOfNoCopy(pod), pod.GetNamespace()))
}

// GetPod is Get for the whole of a cached pod.
func GetPod(ctx context.Context, from client.Reader, cached *kubepod.Pod) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	return pod, get(ctx, from, client.ObjectKey{Namespace: cached.Namespace, Name: cached.Name}, cached.UID, pod)
}

func get(ctx context.Context, from client.Reader, key client.ObjectKey, uid types.UID, into client.Object) error {
	if err := from.Get(ctx, key, into); client.IgnoreNotFound(err) != nil {
		return err
	}
	if into.GetUID() != uid || into.GetDeletionTimestamp() != nil {
		return owner.ErrGone
	}
	return nil
}

// GetTemplate is Get for what bears on the workload's pods.
func GetTemplate(ctx context.Context, from client.Reader, ref corev1.ObjectReference) (*workload.Workload, error) {
	object, err := Get(ctx, from, ref)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	w := &workload.Workload{}
	err = json.Unmarshal(encoded, w)
	w.SetGroupVersionKind(ref.GroupVersionKind())
	return w, err
}
