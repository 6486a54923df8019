// Package registration tells the API server which requests to send to the webhooks.
//
// The chart creates the two webhook configurations empty, so that uninstalling removes them and the operator needs no
// right to any other. The operator writes their entries, which follow the presets: a pod in a namespace that no preset
// covers is never sent.
package registration

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/preset"
)

const (
	domain = ".podsteward.io"
	// listedEntry is the one entry for all namespaces that have a PodPreset.
	listedEntry = "presets" + domain
)

// Endpoint is where the API server finds the webhooks: at a Service, or at a URL if one is given.
type Endpoint struct {
	Namespace, Service string
	URL                *url.URL
}

// Host returns the name that the certificate must have.
func (e Endpoint) Host() string {
	if e.URL != nil {
		return e.URL.Hostname()
	}
	return e.Service + "." + e.Namespace + ".svc"
}

// planner builds entries with every default filled in, so that they can be compared with the stored ones.
type planner struct {
	endpoint Endpoint
	bundle   []byte
	exempt   []string
}

func (p planner) clientConfig(path string) admissionv1.WebhookClientConfig {
	config := admissionv1.WebhookClientConfig{CABundle: p.bundle}
	if p.endpoint.URL != nil {
		config.URL = new(p.endpoint.URL.JoinPath(path).String())
	} else {
		config.Service = &admissionv1.ServiceReference{
			Namespace: p.endpoint.Namespace, Name: p.endpoint.Service, Path: &path, Port: new(int32(443)),
		}
	}
	return config
}

// A scope names the namespaces of one entry, and is the start of the entry's name.
type scope string

const namespaceScope = ".namespace"

var everywhere = selectorScope(&metav1.LabelSelector{})

func scopeOf(p *preset.Preset) scope {
	if p.ID.IsCluster() {
		return selectorScope(preset.NamespaceSelector(p.Object))
	}
	return scope(p.Key().Namespace + namespaceScope)
}

func selectorScope(selector *metav1.LabelSelector) scope {
	return scope(digest(metav1.FormatLabelSelector(selector)) + ".selector")
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// injection returns the entries for pods. Those that fail closed come first, so that a refusal takes one timeout.
func (p planner) injection(presets []*preset.Preset) []admissionv1.MutatingWebhook {
	return append(p.failClosed(presets), p.failOpen(presets)...)
}

// failOpen returns the entries for all the presets' namespaces. The API server cannot join label selectors with "or",
// so each distinct namespaceSelector has its own. Resolving them to names would miss the first pods of a new namespace.
func (p planner) failOpen(presets []*preset.Preset) []admissionv1.MutatingWebhook {
	listed := sets.New[string]()
	selectors := map[scope]*metav1.LabelSelector{}
	for _, one := range presets {
		if one.ID.IsCluster() {
			selectors[scopeOf(one)] = preset.NamespaceSelector(one.Object)
		} else {
			listed.Insert(one.Key().Namespace)
		}
	}
	if _, all := selectors[everywhere]; all {
		return []admissionv1.MutatingWebhook{p.podEntry(string(everywhere)+domain, &metav1.LabelSelector{})}
	}

	var entries []admissionv1.MutatingWebhook
	names := sets.List(listed)
	if len(names) > 0 {
		entries = append(entries, p.podEntry(listedEntry, withNames(&metav1.LabelSelector{}, metav1.LabelSelectorOpIn, names)))
	}
	for _, key := range slices.Sorted(maps.Keys(selectors)) {
		// One call applies all presets, so spare the listed namespaces a second.
		entries = append(entries, p.podEntry(string(key)+domain, withNames(selectors[key], metav1.LabelSelectorOpNotIn, names)))
	}
	return entries
}

func withNames(selector *metav1.LabelSelector, operator metav1.LabelSelectorOperator, names []string) *metav1.LabelSelector {
	selector = selector.DeepCopy()
	if len(names) > 0 {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: operator, Values: names})
	}
	return selector
}

// podEntry returns an entry that fails open.
func (p planner) podEntry(name string, namespaces *metav1.LabelSelector) admissionv1.MutatingWebhook {
	return admissionv1.MutatingWebhook{
		Name:              name,
		ClientConfig:      p.clientConfig(admission.InjectPath),
		Rules:             rules("", []string{"pods"}, admissionv1.Create),
		NamespaceSelector: withNames(namespaces, metav1.LabelSelectorOpNotIn, p.exempt),
		ObjectSelector:    &metav1.LabelSelector{},
		FailurePolicy:     new(admissionv1.Ignore),
		// Containers that later webhooks add need their configuration too.
		ReinvocationPolicy:      new(admissionv1.IfNeededReinvocationPolicy),
		MatchPolicy:             new(admissionv1.Equivalent),
		SideEffects:             new(admissionv1.SideEffectClassNoneOnDryRun),
		TimeoutSeconds:          new(int32(admission.Timeout / time.Second)),
		AdmissionReviewVersions: []string{"v1"},
	}
}

// validation returns the entry that guards presets. It fails open, so that the operator's outage does not fail every
// deployment that holds a preset. One that slips through is marked Invalid and not applied.
func (p planner) validation() []admissionv1.ValidatingWebhook {
	return []admissionv1.ValidatingWebhook{{
		Name:         "preset-guard" + domain,
		ClientConfig: p.clientConfig(admission.PresetGuardPath),
		Rules:        rules(v1.GroupVersion.Group, []string{"podpresets", "clusterpodpresets"}, admissionv1.Create, admissionv1.Update),
		// An invalid preset must not be stuck with a finalizer.
		MatchConditions:         []admissionv1.MatchCondition{{Name: "spec-changes", Expression: "oldObject == null || object.spec != oldObject.spec"}},
		NamespaceSelector:       &metav1.LabelSelector{},
		ObjectSelector:          &metav1.LabelSelector{},
		FailurePolicy:           new(admissionv1.Ignore),
		MatchPolicy:             new(admissionv1.Equivalent),
		SideEffects:             new(admissionv1.SideEffectClassNoneOnDryRun),
		TimeoutSeconds:          new(int32(admission.Timeout / time.Second)),
		AdmissionReviewVersions: []string{"v1"},
	}}
}

func rules(group string, resources []string, operations ...admissionv1.OperationType) []admissionv1.RuleWithOperations {
	return []admissionv1.RuleWithOperations{{
		Operations: operations,
		Rule: admissionv1.Rule{
			APIGroups: []string{group}, APIVersions: []string{"v1"}, Resources: resources, Scope: new(admissionv1.AllScopes),
		},
	}}
}

// covers reports whether the entries send the pods of a scope to the webhook.
func covers(entries []admissionv1.MutatingWebhook, s scope) bool {
	return slices.ContainsFunc(entries, func(entry admissionv1.MutatingWebhook) bool {
		if entry.Name != listedEntry {
			own, _ := parseName(entry.Name)
			return own == s || own == everywhere
		}
		namespace, single := strings.CutSuffix(string(s), namespaceScope)
		return single && slices.ContainsFunc(entry.NamespaceSelector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
			return r.Operator == metav1.LabelSelectorOpIn && slices.Contains(r.Values, namespace)
		})
	})
}
