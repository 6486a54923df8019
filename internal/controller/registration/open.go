package registration

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/preset"
)

// The API server calls the matching entries one after another, and gives a request 34 seconds in all. If a pod matched
// seven entries while the webhook hung, it would be refused although each of them fails open. So no two overlap.

const (
	// listedEntry is the one entry for all namespaces that have a PodPreset.
	listedEntry = "presets" + domain
	// maxSelectorEntries is the most for the selectors of cluster presets. Above it, one entry takes all namespaces.
	maxSelectorEntries = 32
	// maxOpenBytes is the most for the selectors of all these entries, each of which repeats those before it. Above it
	// too, one entry takes all namespaces.
	maxOpenBytes = 128 << 10
	// partMark numbers the further entries of a scope that one selector cannot express.
	partMark = ".part-"
)

// A scope names the namespaces of one entry, and is the start of the entry's name.
type scope string

const (
	namespaceSuffix = ".namespace"
	selectorSuffix  = ".selector"
)

var everywhere = selectorScope(&metav1.LabelSelector{})

func scopeOf(p *preset.Preset) scope {
	if p.ID.IsCluster() {
		return selectorScope(preset.NamespaceSelector(p.Object))
	}
	return scope(p.Key().Namespace + namespaceSuffix)
}

func selectorScope(selector *metav1.LabelSelector) scope {
	return scope(digest(metav1.FormatLabelSelector(selector)) + selectorSuffix)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// failOpen returns the entries for all the presets' namespaces. It keeps their selectors, because resolving those to
// names would miss the first pods of a new namespace.
func (p planner) failOpen(presets []*preset.Preset) []admissionv1.MutatingWebhook {
	listed := sets.New[string]()
	selectors := map[scope]conjunction{}
	for _, one := range presets {
		if one.ID.IsCluster() {
			selectors[scopeOf(one)] = conjunctionOf(preset.NamespaceSelector(one.Object))
		} else {
			listed.Insert(one.Key().Namespace)
		}
	}
	wide := []admissionv1.MutatingWebhook{p.podEntry(string(everywhere)+domain, &metav1.LabelSelector{})}
	if _, all := selectors[everywhere]; all {
		return wide
	}

	var entries []admissionv1.MutatingWebhook
	var taken []conjunction
	if len(listed) > 0 {
		taken = []conjunction{{named(sets.List(listed))}}
		entries = p.parts(strings.TrimSuffix(listedEntry, domain), taken)
	}
	limit := len(entries) + maxSelectorEntries
	// The short ones come first, since they cut the others into fewer parts.
	for _, s := range slices.SortedFunc(maps.Keys(selectors), func(a, b scope) int {
		return cmp.Or(len(selectors[a])-len(selectors[b]), cmp.Compare(a, b))
	}) {
		parts, few := selectors[s].without(taken, maxSelectorEntries)
		entries, taken = append(entries, p.parts(string(s), parts)...), append(taken, selectors[s])
		if !few || len(entries) > limit || selectorBytes(entries) > maxOpenBytes {
			return wide
		}
	}
	if selectorBytes(entries) > maxOpenBytes {
		return wide
	}
	return entries
}

func selectorBytes(entries []admissionv1.MutatingWebhook) (size int) {
	for _, entry := range entries {
		size += entry.NamespaceSelector.Size()
	}
	return size
}

// isOpen reports whether an entry is one of these, or a reservation for one.
func isOpen(entry admissionv1.MutatingWebhook) bool {
	s, _ := parseName(entry.Name)
	return entry.Name == listedEntry || strings.HasSuffix(string(s), selectorSuffix) || strings.HasSuffix(string(s), namespaceSuffix)
}

// parts returns at least one entry. If others have all of a scope's namespaces, one that matches none says that it is covered.
func (p planner) parts(name string, parts []conjunction) []admissionv1.MutatingWebhook {
	if len(parts) == 0 {
		parts = []conjunction{{{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpDoesNotExist}}}
	}
	entries := []admissionv1.MutatingWebhook{p.podEntry(name+domain, parts[0].selector())}
	for i, part := range parts[1:] {
		entries = append(entries, p.podEntry(name+partMark+strconv.Itoa(i+2)+domain, part.selector()))
	}
	return entries
}

// covers reports whether the entries send the pods of a scope to the webhook. It goes by their names, because some
// providers add to every webhook's selector.
func covers(entries []admissionv1.MutatingWebhook, s scope) bool {
	return slices.ContainsFunc(entries, func(entry admissionv1.MutatingWebhook) bool {
		if entry.Name != listedEntry {
			own, _ := parseName(entry.Name)
			return own == s || own == everywhere || own == burst
		}
		namespace, single := strings.CutSuffix(string(s), namespaceSuffix)
		return single && slices.ContainsFunc(entry.NamespaceSelector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
			return r.Operator == metav1.LabelSelectorOpIn && slices.Contains(r.Values, namespace)
		})
	})
}
