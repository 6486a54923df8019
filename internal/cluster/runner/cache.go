package runner

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Selector is for the cache, which keeps these few pods whole and on every replica.
func Selector() labels.Selector {
	labelled, err := labels.NewRequirement(v1.RunLabel, selection.Exists, nil)
	utilruntime.Must(err)
	return labels.NewSelector().Add(*labelled)
}

const byController = "controller"

// Index prepares a cache for PodsOf.
func Index(ctx context.Context, cache client.FieldIndexer) error {
	return cache.IndexField(ctx, &corev1.Pod{}, byController, func(pod client.Object) []string {
		if ref := metav1.GetControllerOfNoCopy(pod); ref != nil {
			return []string{string(ref.UID)}
		}
		return nil
	})
}

// PodsOf returns an owner's pods, from the cache.
func (r *Runner) PodsOf(ctx context.Context, owner client.Object) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := r.Client.List(ctx, &pods, client.InNamespace(owner.GetNamespace()), client.MatchingFields{byController: string(owner.GetUID())})
	return pods.Items, err
}

// ControllerOptions suit a controller that has deadlines to keep: no pass hangs, and no error causes a long pause.
func ControllerOptions(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers, ReconciliationTimeout: time.Minute,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 15*time.Second),
	}
}
