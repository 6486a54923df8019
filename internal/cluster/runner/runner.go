// Package runner creates, follows and removes the pods of checks and hooks. The judgements are package podrun's.
package runner

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

// Runner creates, follows and removes pods. Its client's cache holds those with v1.RunLabel.
type Runner struct {
	Client client.Client
	Live   client.Reader
	Clock  clock.PassiveClock
	// Events returns those of a namespace.
	Events func(namespace string) event.Lookup
	Logs   logs.Reader
}

// Advance creates the pod if that is still to be done, and returns the run's outcome so far. It notes the pod's UID in the run.
func (r *Runner) Advance(ctx context.Context, run podrun.Run, build func() (*corev1.Pod, error)) (podrun.Outcome, error) {
	pod, err := r.find(ctx, run)
	switch now := r.Clock.Now(); {
	case err != nil:
		return podrun.Outcome{}, err
	case pod == nil && run.PodUID == "" && now.Before(run.Deadline.Time):
		if err := r.checkFresh(ctx, run.Owner); err != nil {
			return podrun.Outcome{}, err
		}
		return r.Start(ctx, run, build)
	case pod == nil && run.PodUID == "":
		return podrun.Outcome{State: podrun.Interrupted, Ended: now, Reason: v1.ReasonInterrupted, Message: "the operator was down, and did not start the pod in time"}, nil
	case pod == nil:
		return podrun.Outcome{State: podrun.Interrupted, Ended: now, Reason: v1.ReasonInterrupted, Message: "the pod was deleted"}, nil
	}
	run.PodUID = pod.UID
	c := diagnose.Case{Pod: pod, Now: r.Clock.Now(), Events: r.Events(pod.Namespace)}
	outcome := podrun.Judge(run, c)
	if outcome.State == podrun.Failed {
		c.Log = r.Tail(ctx, pod)
		outcome = podrun.Judge(run, c)
		outcome.Log = c.Log
	}
	return outcome, nil
}

// find asks the API server before it believes that there is no pod.
func (r *Runner) find(ctx context.Context, run podrun.Run) (*corev1.Pod, error) {
	pod, key := &corev1.Pod{}, client.ObjectKey{Namespace: run.Owner.GetNamespace(), Name: run.Pod}
	if r.Client.Get(ctx, key, pod) != nil {
		if err := r.Live.Get(ctx, key, pod); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
	}
	if !metav1.IsControlledBy(pod, run.Owner) || (run.PodUID != "" && run.PodUID != pod.UID) {
		return nil, nil
	}
	return pod, nil
}

// errStale is a conflict, like that of a write which is based on an old version.
var errStale = apierrors.NewConflict(v1.GroupVersion.WithResource("runs").GroupResource(), "", errors.New("the cache is stale"))

// checkFresh is needed because a stale cache may show a run that has long ended, and whose pod has been removed.
func (r *Runner) checkFresh(ctx context.Context, of metav1.Object) error {
	owner, _ := of.(client.Object)
	fresh, _ := owner.DeepCopyObject().(client.Object)
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(owner), fresh); err != nil || fresh.GetResourceVersion() == owner.GetResourceVersion() {
		return err
	}
	return errStale
}

// Start is Advance for a run that the caller has only just stored, so that there is nothing to look up.
func (r *Runner) Start(ctx context.Context, run podrun.Run, build func() (*corev1.Pod, error)) (podrun.Outcome, error) {
	pod, err := build()
	if err != nil {
		return podrun.Outcome{State: podrun.Failed, Ended: r.Clock.Now(), Reason: string(diagnose.PodCreationRefused), Message: text.Message(err.Error())}, nil
	}
	podrun.Prepare(pod, run)
	err = r.Client.Create(ctx, pod)
	now := r.Clock.Now()
	if err == nil {
		run.PodUID = pod.UID
		return podrun.Outcome{Pod: pod, Next: now.Add(podrun.Poll)}, nil
	}
	if !IsRefusal(err) && now.Add(2*podrun.Poll).Before(run.Deadline.Time) {
		// The pod may even have been created. The next look finds out.
		return podrun.Outcome{Next: now.Add(podrun.Poll)}, nil
	}
	f := diagnose.Refusal(run.Owner.GetNamespace(), run.Workload, err.Error())
	outcome := podrun.Outcome{Reason: string(f.Cause), Message: f.Message, Advice: f.Advice, Next: now.Add(podrun.Poll)}
	// The last try is made before the deadline, which would hide the reason.
	if apierrors.IsInvalid(err) || run.GivesUp(f, now.Sub(run.StartTime.Time)) || now.Add(2*podrun.Poll).After(run.Deadline.Time) {
		outcome.State, outcome.Ended = podrun.Failed, now
	}
	return outcome, nil
}

// IsRefusal tells the API server's no from a request that did not get through. A webhook that is down refuses too.
func IsRefusal(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered {
		return false
	}
	code := status.ErrStatus.Code
	passing := []int32{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	return (code < http.StatusInternalServerError && !slices.Contains(passing, code)) || strings.Contains(status.ErrStatus.Message, "webhook")
}

// Tail returns the last lines of the container that failed, or else of the main one, if they can be had.
func (r *Runner) Tail(ctx context.Context, pod *corev1.Pod) []string {
	container, previous, ran := podrun.Culprit(pod)
	if !ran {
		return nil
	}
	// The verdict stands without them.
	lines, _ := r.Logs.Tail(ctx, pod.Namespace, pod.Name, container, previous)
	return lines
}

// Remove deletes a pod and, in the background, all that it owns.
func (r *Runner) Remove(ctx context.Context, pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return nil
	}
	err := r.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
