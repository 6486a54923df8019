package publish

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A status is written only if it has changed, and only over the version that it was worked out from. After a conflict
// the decision is made again. The Events about a change follow its write, so that neither lies and none comes twice.

// Status writes that of one object.
type Status struct {
	publisher      *Publisher
	object, stored client.Object
}

// Status takes an object as it was read. Change its status, and then call Write, as often as needed.
func (p *Publisher) Status(object client.Object) *Status {
	return &Status{publisher: p, object: object, stored: copyOf(object)}
}

// StatusOver is Status for a caller that has kept the object as it was read, and leaves that alone.
func (p *Publisher) StatusOver(stored, object client.Object) *Status {
	return &Status{publisher: p, object: object, stored: stored}
}

// Write stores the status and then writes the Events, or does neither if the status is as it was.
func (s *Status) Write(ctx context.Context, events ...Event) error {
	if equality.Semantic.DeepEqual(s.stored, s.object) {
		return nil
	}
	// The answer would replace the slices that the caller may be pointing into.
	written := copyOf(s.object)
	if err := s.publisher.client.Status().Update(ctx, written); err != nil {
		return err
	}
	s.object.SetResourceVersion(written.GetResourceVersion())
	s.stored = copyOf(s.object)
	for _, e := range events {
		_ = s.publisher.Event(ctx, e)
	}
	return nil
}

// Amend adds a fact that cannot be worked out again, such as a checker's report. It reads the named object, calls
// change and writes, and starts over after a conflict.
func (p *Publisher) Amend(ctx context.Context, object client.Object, change func() error) error {
	return p.amend(ctx, object, func(status *Status) error {
		if err := change(); err != nil {
			return err
		}
		return status.Write(ctx)
	})
}

func (p *Publisher) amend(ctx context.Context, object client.Object, write func(*Status) error) error {
	key := client.ObjectKeyFromObject(object)
	return retry.RetryOnConflict(wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5}, func() error {
		if err := p.live.Get(ctx, key, object); err != nil {
			return err
		}
		return write(p.Status(object))
	})
}

// IsStale reports whether a write failed because its object has changed or gone since it was read. That is no fault.
func IsStale(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }

func copyOf(object client.Object) client.Object {
	copied, _ := object.DeepCopyObject().(client.Object)
	return copied
}

// Replace writes the status of an object that is another controller's, over the version that was read.
func (p *Publisher) Replace(ctx context.Context, before, after client.Object) error {
	return p.client.Status().Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// PodCondition sets one condition of a pod, over the version that was read.
func (p *Publisher) PodCondition(ctx context.Context, read *metav1.ObjectMeta, condition corev1.PodCondition) error {
	before := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: read.Namespace, Name: read.Name, ResourceVersion: read.ResourceVersion}}
	after := before.DeepCopy()
	after.Status.Conditions = []corev1.PodCondition{condition}
	return p.client.Status().Patch(ctx, after, client.StrategicMergeFrom(before, client.MergeFromWithOptimisticLock{}))
}
