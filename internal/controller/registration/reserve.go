package registration

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/preset"
)

// A reservation is an entry for a preset or a StatefulSet that is being admitted and does not exist yet. Its name holds its expiry, in
// case the object never comes.
const (
	expiryMark = ".until-"
	reserveFor = 15 * time.Second
	// propagation is allowed for the API servers to load a changed configuration, which they do not acknowledge.
	propagation = 100 * time.Millisecond
)

// parseName returns an entry's scope, and its expiry if it is a reservation.
func parseName(name string) (scope, time.Time) {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, domain), partMark)
	if at := strings.LastIndex(name, expiryMark); at >= 0 {
		if seconds, err := strconv.ParseInt(name[at+len(expiryMark):], 10, 64); err == nil {
			return scope(name[:at]), time.Unix(seconds, 0)
		}
	}
	return scope(name), time.Time{}
}

// Reserve returns once the preset's pods are sent to the webhook. Any replica may call it.
func (r *Registrar) Reserve(ctx context.Context, p *preset.Preset) error {
	config := &admissionv1.MutatingWebhookConfiguration{}
	if err := r.Client.Get(ctx, r.key(), config, client.UnsafeDisableDeepCopy); err != nil || staysCovered(config.Webhooks, scopeOf(p), r.Clock.Now()) {
		return err
	}
	return r.reserve(ctx, func(plan planner, stored []admissionv1.MutatingWebhook) []admissionv1.MutatingWebhook {
		return plan.withReservation(p, stored, r.Clock.Now())
	})
}

// reserve stores the entries that amend returns, unless it returns none.
func (r *Registrar) reserve(ctx context.Context, amend func(planner, []admissionv1.MutatingWebhook) []admissionv1.MutatingWebhook) error {
	plan, err := r.planner(ctx)
	if err != nil {
		return err
	}
	// A release may bring many at once.
	patience := wait.Backoff{Steps: 30, Duration: 10 * time.Millisecond, Factor: 1, Jitter: 10}
	err = retry.RetryOnConflict(patience, func() error {
		config := &admissionv1.MutatingWebhookConfiguration{}
		if err := r.Live.Get(ctx, r.key(), config); err != nil {
			return err
		}
		config.Webhooks = amend(plan, config.Webhooks)
		if len(config.Webhooks) == 0 {
			return nil
		}
		return r.Client.Update(ctx, config)
	})
	if err == nil {
		r.Clock.Sleep(propagation)
	}
	return err
}

// reservation leaves out the namespaces that have an entry, since it would outlast its time if there were no leader.
func (p planner) reservation(one *preset.Preset, stored []admissionv1.MutatingWebhook, now time.Time) []admissionv1.MutatingWebhook {
	var taken []conjunction
	for _, entry := range stored {
		if isOpen(entry) {
			taken = append(taken, conjunctionOf(entry.NamespaceSelector))
		}
	}
	whole := conjunctionOf(p.withoutExempt(preset.NamespaceSelector(one.Object)))
	parts, few := whole.without(taken, maxSelectorEntries)
	if !few {
		parts = []conjunction{whole}
	}
	return p.parts(fmt.Sprint(scopeOf(one), expiryMark, now.Add(reserveFor).Unix()), parts)
}

// keepReservations adds to the planned entries the stored reservations that are still needed, and says when the first
// of them expires.
func keepReservations(planned, stored []admissionv1.MutatingWebhook, now time.Time) (entries []admissionv1.MutatingWebhook, wait time.Duration) {
	entries = planned
	for _, entry := range stored {
		s, expiry := parseName(entry.Name)
		if left := expiry.Sub(now); left > 0 && (strings.HasSuffix(string(s), statefulSetSuffix) || !covers(planned, s)) {
			entries = append(entries, entry)
			if wait == 0 || left < wait {
				wait = left
			}
		}
	}
	if slices.ContainsFunc(entries, isBurst) {
		entries = slices.DeleteFunc(slices.Clone(entries), func(entry admissionv1.MutatingWebhook) bool { return isOpen(entry) && !isBurst(entry) })
	}
	return entries, wait
}
