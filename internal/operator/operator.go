// Package operator wires the caches, webhooks and controllers together. Every replica serves the webhooks, and the
// leader runs the controllers.
package operator

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/podsteward/podsteward/internal/controller/certs"
	"github.com/podsteward/podsteward/internal/controller/registration"
	"github.com/podsteward/podsteward/internal/state"
)

// Run runs one replica until the context ends, and then for the shutdown delay.
func Run(ctx context.Context, cluster *rest.Config, o Options, clock clock.Clock) error {
	endpoint, err := o.endpoint()
	if err := errors.Join(o.validate(), err); err != nil {
		return err
	}
	cluster = rest.CopyConfig(cluster)
	// Warnings about our dry runs describe objects that never exist.
	cluster.WarningHandlerWithContext = rest.NoWarnings{}
	// As for Kubernetes' own controllers, the API server is near, and its time is scarcer than bandwidth.
	cluster.DisableCompression = true
	cluster.Wrap(newFence(o.LeaseDuration).wrap)

	stopping := ctx.Done()
	ctx, cancel := outlast(ctx, o.ShutdownDelay)
	defer cancel()

	holder := &certs.Holder{Host: endpoint.Host(), Clock: clock}
	manager, err := newManager(ctx, cluster, o, holder, stopping)
	if err != nil {
		return err
	}
	jobs, err := newShared(ctx, manager, o, clock)
	if err != nil {
		return err
	}
	presets := jobs.presets
	registrar := &registration.Registrar{
		Client: manager.GetClient(), Live: manager.GetAPIReader(), Clock: clock, Catalog: presets, Publisher: jobs.publisher,
		Name: name, Endpoint: endpoint, Exempt: o.exempt(),
		Presets: o.PresetsEnabled, Requires: o.RequiresAnnotation, Hooks: o.HooksEnabled, Checks: o.Checks.Enabled,
	}
	rotator := &certs.Rotator{
		Client: manager.GetClient(), Clock: clock, Secret: types.NamespacedName{Namespace: o.Namespace, Name: secretName},
		Holder: holder, Trusted: registrar.Trusted,
		Policy: certs.Policy{Host: endpoint.Host(), Lifetime: o.CertificateLifetime},
	}
	registrar.Bundle = rotator.Bundle
	err = errors.Join(
		holder.Watch(ctx, manager.GetCache()),
		rotator.Register(manager),
		registrar.Register(manager),
		jobs.addPresets(ctx, registrar),
		jobs.addDiagnosis(),
		jobs.addChecks(ctx),
		jobs.addHooks(ctx, registrar),
		jobs.addOwnerGuard(ctx, registrar),
		jobs.addRetention(),
		jobs.addNotices(),
		jobs.addSelfTest(registrar),
		manager.AddHealthzCheck("ping", healthz.Ping),
		manager.AddReadyzCheck("webhook", manager.GetWebhookServer().StartedChecker()),
		manager.AddReadyzCheck("registered", registered(presets, holder, registrar)),
	)
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

// registered passes once this replica can answer and the API server would trust it, so that helm --wait means that
// presets work. It does not fail again: a replica that is taken out of the Service fixes nothing.
func registered(presets *state.Presets, holder *certs.Holder, registrar *registration.Registrar) healthz.Checker {
	var passed atomic.Bool
	return func(request *http.Request) error {
		if passed.Load() {
			return nil
		}
		if !presets.Synced() {
			return state.ErrNotSynced
		}
		bundles, err := registrar.Trusted(request.Context())
		if err != nil {
			return err
		}
		ca := holder.InUse().CA
		if len(ca) == 0 || (len(bundles) == 0 && registrar.HasEntries()) || slices.ContainsFunc(bundles, func(b []byte) bool { return !bytes.Contains(b, ca) }) {
			return errors.New("the leader has not registered the webhooks with this certificate yet")
		}
		passed.Store(true)
		return nil
	}
}
