package registration

import (
	"context"
	"encoding/json"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/publish"
)

// Some providers, such as GKE Autopilot, add to the selectors of every webhook, in the write itself or just after it.
// So an edit of the selectors is undone once, in case it was a slip. If it comes back it stays, until the plan changes.

// A difference lies between the stored entries and the planned ones.
type difference struct {
	// id stands for both. It is empty if they are the same.
	id            string
	onlySelectors bool
}

func differ[Entry any](stored, planned []Entry, withoutSelectors func(Entry) Entry) difference {
	if equality.Semantic.DeepEqual(stored, planned) {
		return difference{}
	}
	both, _ := json.Marshal([2][]Entry{stored, planned}) // They are API objects.
	return difference{id: digest(string(both)), onlySelectors: slices.EqualFunc(stored, planned, func(a, b Entry) bool {
		return equality.Semantic.DeepEqual(withoutSelectors(a), withoutSelectors(b))
	})}
}

func withoutMutatingSelectors(entry admissionv1.MutatingWebhook) admissionv1.MutatingWebhook {
	entry.NamespaceSelector, entry.ObjectSelector = nil, nil
	return entry
}

func withoutValidatingSelectors(entry admissionv1.ValidatingWebhook) admissionv1.ValidatingWebhook {
	entry.NamespaceSelector, entry.ObjectSelector = nil, nil
	return entry
}

// lastWrite is the difference that a write was to end, the version that it found, and the one that it made.
type lastWrite struct{ difference, before, after string }

type verdict int

const (
	leave verdict = iota
	overwrite
	giveWay
)

func (last lastWrite) judge(d difference, version string) verdict {
	switch {
	case d.id == "":
		return leave
	case d.id != last.difference || !d.onlySelectors:
		return overwrite
	case version == last.before && last.after != last.before:
		// The cache has yet to see that write.
		return leave
	}
	return giveWay
}

// write calls plan to put the planned entries into the configuration, if they are to be stored.
func (r *Registrar) write(ctx context.Context, config client.Object, last *lastWrite, d difference, plan func()) error {
	version := config.GetResourceVersion()
	switch last.judge(d, version) {
	case giveWay:
		kind, err := r.Client.GroupVersionKindFor(config)
		if err != nil {
			return err
		}
		return r.Publisher.Event(ctx, publish.Event{
			About: publish.About(kind, config), Type: corev1.EventTypeWarning, Reason: "SelectorsRewritten", Action: "Register", Key: "selectors",
			Note: "Something keeps changing the selectors of these webhooks, as some providers do, so they are left that way. podsteward does not see the requests that they leave out",
		})
	case overwrite:
		plan()
		// After a conflict the cache is stale, and its update causes another reconcile.
		if err := r.Client.Update(ctx, config); apierrors.IsConflict(err) {
			return nil
		} else if err != nil {
			return err
		}
		*last = lastWrite{difference: d.id, before: version, after: config.GetResourceVersion()}
	}
	return nil
}
