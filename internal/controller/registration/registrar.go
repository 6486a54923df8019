package registration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Registrar is the controller that writes the entries.
type Registrar struct {
	Client    client.Client
	Live      client.Reader
	Clock     clock.Clock
	Catalog   *state.Presets
	Publisher *publish.Publisher
	// Name is that of both webhook configurations.
	Name     string
	Endpoint Endpoint
	Exempt   []string
	// Bundle returns the CAs to trust, or none while there is no certificate.
	Bundle func(context.Context) ([]byte, error)
	// Presets, Hooks and Checks add the entries of those jobs.
	Presets, Hooks, Checks bool
	// Requires adds the one for v1.RequiresAnnotation to those of presets.
	Requires bool
	// Guarded are the resources whose owner references are checked.
	Guarded []schema.GroupResource

	rewrites *rate.Limiter
	// The last writes to the two configurations.
	mutated, validated lastWrite
}

var errNoCertificate = errors.New("there is no webhook certificate yet")

func (r *Registrar) key() types.NamespacedName { return types.NamespacedName{Name: r.Name} }

// Register adds the controller to a manager.
func (r *Registrar) Register(manager ctrl.Manager) error {
	r.rewrites = rate.NewLimiter(rate.Every(rewriteEvery), quickRewrites)
	only := []ctrl.Request{{NamespacedName: r.key()}}
	enqueue := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return only })
	watches := ctrl.NewControllerManagedBy(manager).Named("registration").
		Watches(&admissionv1.MutatingWebhookConfiguration{}, enqueue).
		Watches(&admissionv1.ValidatingWebhookConfiguration{}, enqueue).
		Watches(&corev1.Secret{}, enqueue).
		WatchesRawSource(r.Catalog.Source(func(types.NamespacedName) []ctrl.Request { return only }))
	if r.Hooks {
		// The cache has no other annotations than those of hooks.
		watches = watches.Watches(owners.Metadata(workload.StatefulSet), enqueue, builder.WithPredicates(predicate.AnnotationChangedPredicate{}))
	}
	return watches.Complete(r)
}

// Reconcile brings both configurations in line with the presets and the certificate.
func (r *Registrar) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	plan, err := r.planner(ctx)
	if errors.Is(err, errNoCertificate) {
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	mutating, validating, err := r.configurations(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	var entries []admissionv1.MutatingWebhook
	var guards []admissionv1.ValidatingWebhook
	if r.Hooks {
		serving, err := r.servingRevisions(ctx)
		if err != nil {
			return ctrl.Result{}, err
		}
		// These come first, so that presets meet a pod as it is to be.
		entries = plan.statefulSetPods(serving)
	}
	presets, now := r.Catalog.All(), r.Clock.Now()
	if r.Presets {
		excess := overLimit(presets, mutating.Webhooks)
		fitting := slices.DeleteFunc(plan.injection(presets), func(entry admissionv1.MutatingWebhook) bool { return excess[entry.Name] != nil })
		entries, guards = append(entries, fitting...), plan.validation()
	}
	entries, wait := keepReservations(entries, slices.DeleteFunc(slices.Clone(mutating.Webhooks), r.isOfAJobThatIsOff), now)
	if r.Presets && r.Hooks {
		entries = append(entries, plan.hookPods())
	}
	if r.Hooks {
		entries, guards = append(entries, plan.holds()...), append(guards, plan.optIns()...)
	}
	if r.Checks {
		guards = append(guards, plan.specGuard("check-guard", admission.CheckGuardPath, "syntheticchecks"))
	}
	if len(r.Guarded) > 0 {
		guards = append(guards, plan.ownerGuard(r.Guarded))
	}
	if r.HasEntries() {
		guards = append(guards, plan.selfTest())
	}
	err = r.write(ctx, validating, &r.validated, differ(validating.Webhooks, guards, withoutValidatingSelectors), func() { validating.Webhooks = guards })
	if canWait(mutating.Webhooks, entries, presets) {
		if tokens := r.rewrites.TokensAt(now); tokens < 1 {
			return ctrl.Result{RequeueAfter: time.Duration((1-tokens)*float64(rewriteEvery)) + time.Millisecond}, err
		}
		r.rewrites.ReserveN(now, 1)
	}
	return ctrl.Result{RequeueAfter: wait}, errors.Join(err,
		r.write(ctx, mutating, &r.mutated, differ(mutating.Webhooks, entries, withoutMutatingSelectors), func() { mutating.Webhooks = entries }))
}

func (r *Registrar) isOfAJobThatIsOff(reservation admissionv1.MutatingWebhook) bool {
	if strings.Contains(reservation.Name, statefulSetSuffix) {
		return !r.Hooks
	}
	return !r.Presets
}

func (r *Registrar) planner(ctx context.Context) (planner, error) {
	bundle, err := r.Bundle(ctx)
	if err == nil && bundle == nil {
		err = errNoCertificate
	}
	return planner{endpoint: r.Endpoint, bundle: bundle, exempt: r.Exempt, ignoresRequires: !r.Requires}, err
}

func (r *Registrar) configurations(ctx context.Context) (*admissionv1.MutatingWebhookConfiguration, *admissionv1.ValidatingWebhookConfiguration, error) {
	mutating, validating := &admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}
	if err := errors.Join(r.Client.Get(ctx, r.key(), mutating), r.Client.Get(ctx, r.key(), validating)); err != nil {
		return nil, nil, fmt.Errorf("reading the webhook configurations, which helm upgrade restores: %w", err)
	}
	return mutating, validating, nil
}

// HasEntries reports whether any job that is switched on has a webhook.
func (r *Registrar) HasEntries() bool { return r.Presets || r.Hooks || r.Checks || len(r.Guarded) > 0 }

// Trusted returns the CA bundle of every entry.
func (r *Registrar) Trusted(ctx context.Context) ([][]byte, error) {
	mutating, validating, err := r.configurations(ctx)
	if err != nil {
		return nil, err
	}
	var bundles [][]byte
	for _, entry := range mutating.Webhooks {
		bundles = append(bundles, entry.ClientConfig.CABundle)
	}
	for _, entry := range validating.Webhooks {
		bundles = append(bundles, entry.ClientConfig.CABundle)
	}
	return bundles, nil
}

// Registered reports whether the preset's pods are sent to the webhook.
func (r *Registrar) Registered(ctx context.Context, p *preset.Preset) (bool, error) {
	var config admissionv1.MutatingWebhookConfiguration
	if err := r.Client.Get(ctx, r.key(), &config, client.UnsafeDisableDeepCopy); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	enforced := !p.Spec.Required || slices.ContainsFunc(config.Webhooks, func(entry admissionv1.MutatingWebhook) bool {
		return entry.Name == requiredEntry(p)
	})
	return enforced && covers(config.Webhooks, scopeOf(p)), nil
}
