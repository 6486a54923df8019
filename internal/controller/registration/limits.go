package registration

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

// requiredLimits keep the configuration within what etcd stores, since each required preset has an entry with its
// selectors. Each kind has its own, so that tenants cannot use up the platform's.
var requiredLimits = map[string]struct{ presets, selectorBytes int }{
	v1.ClusterPodPresetKind: {presets: 50, selectorBytes: 4096},
	v1.PodPresetKind:        {presets: 200, selectorBytes: 1024},
}

// overLimit says which required presets get no entry and why, by the name that it would have. A preset that has an
// entry keeps it, so a newcomer never displaces another. Free places go to the oldest.
func overLimit(presets []*preset.Preset, stored []admissionv1.MutatingWebhook) map[string]*field.Error {
	names := sets.New[string]()
	for _, entry := range stored {
		names.Insert(entry.Name)
	}
	var newcomers []*preset.Preset
	taken := map[string]int{}
	for _, p := range presets {
		switch {
		case !p.Spec.Required:
		case names.Has(requiredEntry(p)):
			taken[p.ID.Kind()]++
		default:
			newcomers = append(newcomers, p)
		}
	}
	slices.SortFunc(newcomers, func(a, b *preset.Preset) int {
		return cmp.Or(a.Object.GetCreationTimestamp().Compare(b.Object.GetCreationTimestamp().Time), cmp.Compare(a.Key().String(), b.Key().String()))
	})

	excess, path := map[string]*field.Error{}, field.NewPath("spec", "required")
	for _, p := range newcomers {
		kind, size := p.ID.Kind(), p.Spec.Selector.Size()
		if p.ID.IsCluster() {
			size += preset.NamespaceSelector(p.Object).Size()
		}
		switch limit := requiredLimits[kind]; {
		case size > limit.selectorBytes:
			excess[requiredEntry(p)] = field.Forbidden(path, fmt.Sprintf(
				"the selectors of a required %s may take at most %d bytes, and these take %d; select by fewer labels or values", kind, limit.selectorBytes, size))
		case taken[kind] >= limit.presets:
			excess[requiredEntry(p)] = field.Forbidden(path, fmt.Sprintf(
				"a cluster may have at most %d required %ss; merge some, or use the annotation %s on the pods instead", limit.presets, kind, v1.RequiresAnnotation))
		default:
			taken[kind]++
		}
	}
	return excess
}

// OverLimit says why a required preset, which need not be stored yet, gets no entry of its own. It is nil if there is room.
func (r *Registrar) OverLimit(ctx context.Context, p *preset.Preset) *field.Error {
	if !p.Spec.Required {
		return nil
	}
	name := requiredEntry(p)
	var config admissionv1.MutatingWebhookConfiguration
	// If it cannot be read, the presets alone still say how many places are wanted.
	_ = r.Client.Get(ctx, r.key(), &config, client.UnsafeDisableDeepCopy)
	if slices.ContainsFunc(config.Webhooks, func(entry admissionv1.MutatingWebhook) bool { return entry.Name == name }) {
		return nil
	}
	others := slices.DeleteFunc(r.Catalog.All(), func(other *preset.Preset) bool { return other.Key() == p.Key() })
	return overLimitBeside(p, others, config.Webhooks)
}

// overLimitBeside puts the preset behind all that have an entry or are about to get one, whatever their age.
func overLimitBeside(p *preset.Preset, others []*preset.Preset, stored []admissionv1.MutatingWebhook) *field.Error {
	entries, excess := slices.Clone(stored), overLimit(others, stored)
	for _, other := range others {
		if other.Spec.Required && excess[requiredEntry(other)] == nil {
			entries = append(entries, admissionv1.MutatingWebhook{Name: requiredEntry(other)})
		}
	}
	return overLimit(append(slices.Clip(others), p), entries)[requiredEntry(p)]
}
