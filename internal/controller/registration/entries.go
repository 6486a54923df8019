// Package registration tells the API server which requests to send to the webhooks.
//
// The chart creates the two webhook configurations empty, so that uninstalling removes them and the operator needs no
// right to any other. The operator writes their entries, which follow the presets: a pod in a namespace that no preset
// covers is never sent.
package registration

import (
	"net/url"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/preset"
)

const domain = ".podsteward.io"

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
	// ignoresRequires leaves out the entry for v1.RequiresAnnotation.
	ignoresRequires bool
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

// injection returns the entries for pods. Those that fail closed come first, so that a refusal takes one timeout.
func (p planner) injection(presets []*preset.Preset) []admissionv1.MutatingWebhook {
	return slices.Concat(p.failClosed(presets), p.failOpen(presets), p.ephemeralContainers(presets))
}

func (p planner) withoutExempt(namespaces *metav1.LabelSelector) *metav1.LabelSelector {
	namespaces = namespaces.DeepCopy()
	if len(p.exempt) > 0 {
		namespaces.MatchExpressions = append(namespaces.MatchExpressions, negate(named(p.exempt)))
	}
	return namespaces
}

// podEntry returns an entry that fails open.
func (p planner) podEntry(name string, namespaces *metav1.LabelSelector) admissionv1.MutatingWebhook {
	return admissionv1.MutatingWebhook{
		Name:              name,
		ClientConfig:      p.clientConfig(admission.InjectPath),
		Rules:             rules("", []string{"pods"}, admissionv1.Create),
		NamespaceSelector: p.withoutExempt(namespaces),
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

// validation returns the entry that guards presets.
func (p planner) validation() []admissionv1.ValidatingWebhook {
	return []admissionv1.ValidatingWebhook{p.specGuard("preset-guard", admission.PresetGuardPath, "podpresets", "clusterpodpresets")}
}

// selfTest returns the entry that shows whether the API server reaches the others.
func (p planner) selfTest() admissionv1.ValidatingWebhook {
	entry := asValidating(p.podEntry(admission.SelfTestEntry, &metav1.LabelSelector{}))
	entry.ClientConfig, entry.Rules = p.clientConfig(admission.SelfTestPath), rules("", []string{"podtemplates"}, admissionv1.Create)
	entry.NamespaceSelector = conjunction{named([]string{p.endpoint.Namespace})}.selector()
	entry.FailurePolicy, entry.ObjectSelector = new(admissionv1.Fail), &metav1.LabelSelector{MatchLabels: map[string]string{admission.SelfTestLabel: "true"}}
	return entry
}

// specGuard fails open, so that the operator's outage does not fail every deployment that holds a preset or a check. One
// that slips through is marked Invalid and not acted on.
func (p planner) specGuard(name, path string, resources ...string) admissionv1.ValidatingWebhook {
	entry := asValidating(p.podEntry(name+domain, &metav1.LabelSelector{}))
	entry.ClientConfig, entry.NamespaceSelector = p.clientConfig(path), &metav1.LabelSelector{}
	entry.Rules = rules(v1.GroupVersion.Group, resources, admissionv1.Create, admissionv1.Update)
	// An invalid one must not be stuck with a finalizer.
	entry.MatchConditions = []admissionv1.MatchCondition{{Name: "spec-changes", Expression: "oldObject == null || object.spec != oldObject.spec"}}
	return entry
}

func rules(group string, resources []string, operations ...admissionv1.OperationType) []admissionv1.RuleWithOperations {
	return []admissionv1.RuleWithOperations{{
		Operations: operations,
		Rule: admissionv1.Rule{
			APIGroups: []string{group}, APIVersions: []string{"v1"}, Resources: resources, Scope: new(admissionv1.AllScopes),
		},
	}}
}

func asValidating(e admissionv1.MutatingWebhook) admissionv1.ValidatingWebhook {
	return admissionv1.ValidatingWebhook{
		Name: e.Name, ClientConfig: e.ClientConfig, Rules: e.Rules, FailurePolicy: e.FailurePolicy, MatchPolicy: e.MatchPolicy,
		NamespaceSelector: e.NamespaceSelector, ObjectSelector: e.ObjectSelector, SideEffects: e.SideEffects, TimeoutSeconds: e.TimeoutSeconds,
		AdmissionReviewVersions: e.AdmissionReviewVersions, MatchConditions: e.MatchConditions,
	}
}
