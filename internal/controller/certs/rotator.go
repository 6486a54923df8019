package certs

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Rotator is the controller that writes the Secret.
type Rotator struct {
	Client client.Client
	Clock  clock.PassiveClock
	Secret types.NamespacedName
	Policy Policy
	Holder *Holder
	// Trusted returns the CA bundle of every webhook that is registered.
	Trusted func(context.Context) ([][]byte, error)

	// These are restored with a Secret that was deleted, so that Helm still takes it for its own.
	labels, annotations map[string]string
}

// Register adds the controller to a manager.
func (r *Rotator) Register(manager ctrl.Manager) error {
	// A Secret that does not exist causes no event.
	atStart := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		queue.Add(ctrl.Request{NamespacedName: r.Secret})
		return nil
	})
	return ctrl.NewControllerManagedBy(manager).Named("certificate").For(&corev1.Secret{}).WatchesRawSource(atStart).Complete(r)
}

// Reconcile takes the next step of the rotation, if one is due.
func (r *Rotator) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	secret := &corev1.Secret{}
	err := r.Client.Get(ctx, r.Secret, secret)
	missing := apierrors.IsNotFound(err)
	if err != nil && !missing {
		return ctrl.Result{}, err
	}
	if !missing {
		r.labels, r.annotations = secret.Labels, secret.Annotations
	}
	trusted, err := r.Trusted(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	state, wait, err := r.Policy.step(Read(secret.Data), r.Holder.InUse(), trusted, r.Clock.Now())
	if err != nil {
		return ctrl.Result{}, fmt.Errorf("issuing a certificate: %w", err)
	}
	if wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}

	secret.Namespace, secret.Name, secret.Data = r.Secret.Namespace, r.Secret.Name, state.data()
	if missing {
		secret.Labels, secret.Annotations = r.labels, r.annotations
		err = r.Client.Create(ctx, secret)
	} else {
		err = r.Client.Update(ctx, secret)
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		// The cache is stale, and its update causes another reconcile.
		return ctrl.Result{}, nil
	}
	if err == nil {
		ctrl.LoggerFrom(ctx).Info("Wrote the webhook certificate", "nextPending", len(state.Next.CA) > 0, "previousTrusted", len(state.PreviousCA) > 0)
	}
	return ctrl.Result{}, err
}

// Bundle returns the CAs that the API server must trust, or none while there is no usable certificate.
func (r *Rotator) Bundle(ctx context.Context) ([]byte, error) {
	var secret corev1.Secret
	err := r.Client.Get(ctx, r.Secret, &secret)
	if stored := Read(secret.Data); stored.Usable(r.Policy.Host, r.Clock.Now()) {
		return stored.Bundle(), nil
	}
	return nil, client.IgnoreNotFound(err)
}
