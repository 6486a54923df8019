// Package probation is the controller that opens the readiness gate of pods which try a preset's new content.
package probation

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset/rollout"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Controller reconciles the pods that have the gate.
type Controller struct {
	Clock     clock.PassiveClock
	Pods      *state.Pods
	Publisher *publish.Publisher
}

// Register adds the controller to a manager.
func (c *Controller) Register(manager ctrl.Manager) error {
	enqueue := func(pod *kubepod.Pod, queue state.Queue) {
		if !endOf(pod).IsZero() {
			queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: pod.Namespace, Name: pod.Name}})
		}
	}
	leftByLastLeader := source.Func(func(ctx context.Context, queue state.Queue) error {
		err := c.Pods.WaitForSync(ctx)
		for _, namespace := range c.Pods.Namespaces() {
			for _, pod := range c.Pods.In(namespace) {
				enqueue(pod, queue)
			}
		}
		return err
	})
	return ctrl.NewControllerManagedBy(manager).Named("probation").WatchesRawSource(c.Pods.Source(enqueue)).WatchesRawSource(leftByLastLeader).Complete(c)
}

// endOf relies on a pod that is not ready to have symptoms.
func endOf(pod *kubepod.Pod) time.Time {
	if pod == nil || pod.Symptoms == nil {
		return time.Time{}
	}
	return rollout.ProbationEnds(pod.Trimmed())
}

// Reconcile opens a pod's gate when that is due.
func (c *Controller) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pod, now := c.Pods.Get(request.Namespace, request.Name), c.Clock.Now()
	if end := endOf(pod); end.IsZero() || end.After(now) {
		return ctrl.Result{RequeueAfter: requeue.After(end, now)}, nil
	}
	err := c.Publisher.PodCondition(ctx, &pod.ObjectMeta, corev1.PodCondition{
		Type: v1.ProbationGate, Status: corev1.ConditionTrue, Reason: "ContainersKeptRunning", LastTransitionTime: metav1.NewTime(now),
	})
	if publish.IsStale(err) {
		return ctrl.Result{RequeueAfter: state.Debounce}, nil
	} else if err != nil {
		return ctrl.Result{}, fmt.Errorf("opening the readiness gate %s: %w", v1.ProbationGate, err)
	}
	return ctrl.Result{}, nil
}
