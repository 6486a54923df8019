package registration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset"
)

const requiredSuffix = ".required" + domain

func annotated(key string) string {
	return fmt.Sprintf("(has(object.metadata.annotations) && %q in object.metadata.annotations)", key)
}

var (
	// The kubelet runs a mirror pod's containers whether or not the pod is admitted.
	notMirror   = admissionv1.MatchCondition{Name: "not-a-mirror-pod", Expression: "!" + annotated(corev1.MirrorPodAnnotationKey)}
	hasRequires = admissionv1.MatchCondition{
		Name:       "requires-presets",
		Expression: fmt.Sprintf(`%s && object.metadata.annotations[%q] != ""`, annotated(v1.RequiresAnnotation), v1.RequiresAnnotation),
	}
)

// failClosed returns the entries for the pods that must be refused while the operator is down. The API server picks
// those pods by itself, so all others are not held up.
func (p planner) failClosed(presets []*preset.Preset) []admissionv1.MutatingWebhook {
	closed := func(name string, namespaces, pods *metav1.LabelSelector, conditions ...admissionv1.MatchCondition) admissionv1.MutatingWebhook {
		entry := p.podEntry(name, namespaces)
		entry.FailurePolicy, entry.ObjectSelector = new(admissionv1.Fail), pods.DeepCopy()
		entry.MatchConditions = slices.Concat(conditions, []admissionv1.MatchCondition{notMirror})
		return entry
	}
	var entries []admissionv1.MutatingWebhook
	if !p.ignoresRequires {
		entries = append(entries, closed("requires"+domain, &metav1.LabelSelector{}, &metav1.LabelSelector{}, hasRequires))
	}
	for _, one := range presets {
		if one.Spec.Required {
			entries = append(entries, closed(requiredEntry(one), preset.NamespaceSelector(one.Object), one.Spec.Selector))
		}
	}
	slices.SortFunc(entries, func(a, b admissionv1.MutatingWebhook) int { return cmp.Compare(a.Name, b.Name) })
	return entries
}

// requiredEntry starts with the preset's name, which is all that the API server's refusal will tell the user.
func requiredEntry(p *preset.Preset) string {
	name := p.Key().Name
	name = strings.TrimRight(name[:min(len(name), 63)], ".-")
	return name + "." + digest(p.Key().String(), string(scopeOf(p)), metav1.FormatLabelSelector(p.Spec.Selector)) + requiredSuffix
}
