package registration

import (
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/preset"
)

// Every API server loads the whole configuration again after each write. So when many presets come at once, the leader
// paces its writes, and one reservation for all namespaces takes the place of one for each preset.
const (
	// quickRewrites are made at once, and further ones at this interval.
	quickRewrites = 5
	rewriteEvery  = 3 * time.Second

	// burst is the scope of the reservation for all namespaces. While it lasts it is the only open entry.
	burst scope = "burst" + selectorSuffix
	// maxReservations is how many entries may wait for the leader before it is used.
	maxReservations = 10
	// renewBefore leaves the leader time to see a preset that was admitted under it.
	renewBefore = 5 * time.Second
)

func isBurst(entry admissionv1.MutatingWebhook) bool {
	s, _ := parseName(entry.Name)
	return s == burst
}

// staysCovered is covers, for long enough that a preset which is admitted now needs no reservation.
func staysCovered(entries []admissionv1.MutatingWebhook, s scope, now time.Time) bool {
	return covers(slices.DeleteFunc(slices.Clone(entries), func(entry admissionv1.MutatingWebhook) bool {
		own, expiry := parseName(entry.Name)
		return own == burst && expiry.Sub(now) < renewBefore
	}), s)
}

// withReservation returns all the entries with one for the preset, or none if the stored ones will do.
func (p planner) withReservation(one *preset.Preset, stored []admissionv1.MutatingWebhook, now time.Time) []admissionv1.MutatingWebhook {
	if staysCovered(stored, scopeOf(one), now) {
		return nil
	}
	entries := slices.Concat(stored, p.reservation(one, stored, now))
	reservations := slices.DeleteFunc(slices.Clone(entries), func(entry admissionv1.MutatingWebhook) bool {
		_, expiry := parseName(entry.Name)
		return expiry.IsZero() || !isOpen(entry)
	})
	if len(reservations) <= maxReservations && selectorBytes(reservations) <= maxOpenBytes && !slices.ContainsFunc(stored, isBurst) {
		return entries
	}
	wide := p.podEntry(fmt.Sprint(burst, expiryMark, now.Add(reserveFor).Unix(), domain), &metav1.LabelSelector{})
	return append(slices.DeleteFunc(entries, isOpen), wide)
}

// canWait reports whether there is a change to write that only follows the presets, all of whose pods are sent to the
// webhook already. A new certificate, or an entry of another job, never waits.
func canWait(stored, planned []admissionv1.MutatingWebhook, presets []*preset.Preset) bool {
	others := func(entries []admissionv1.MutatingWebhook) []admissionv1.MutatingWebhook {
		return slices.DeleteFunc(slices.Clone(entries), func(entry admissionv1.MutatingWebhook) bool {
			return isOpen(entry) || strings.HasSuffix(entry.Name, requiredSuffix)
		})
	}
	open := slices.DeleteFunc(slices.Clone(stored), func(entry admissionv1.MutatingWebhook) bool { return !isOpen(entry) })
	return !equality.Semantic.DeepEqual(stored, planned) && equality.Semantic.DeepEqual(others(stored), others(planned)) &&
		!slices.ContainsFunc(presets, func(p *preset.Preset) bool { return !covers(open, scopeOf(p)) })
}
