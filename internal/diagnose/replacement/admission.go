package replacement

import (
	"maps"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsteward/podsteward/internal/kube/mask"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// Trial is the result of a dry run.
type Trial int

// The results.
const (
	Untried Trial = iota
	Accepted
	// OverQuota says nothing yet, since the old pod was still counted. Quota is the last step of admission, so all others passed.
	OverQuota
	Refused
)

// Accept takes the pod that a dry run returned.
func (r *Replacement) Accept(stored *corev1.Pod) {
	stored.ManagedFields = nil
	r.Trial, r.New, r.Declared = Accepted, stored, stored
}

var overQuota = regexp.MustCompile(`exceeded quota: [\w.-]+, requested: (\S+), used: `)

// Refuse takes the API server's answer to a dry run.
func (r *Replacement) Refuse(message string) {
	match := overQuota.FindStringSubmatch(message)
	if match == nil {
		r.Trial, r.Refusal = Refused, append(mask.KnownTo(&r.Sent.Spec), mask.KnownTo(&r.Old.Spec)...).Hide(message)
		return
	}
	r.Trial, r.Asked = OverQuota, corev1.ResourceList{}
	for pair := range strings.SplitSeq(match[1], ",") {
		name, value, _ := strings.Cut(pair, "=")
		if amount, err := resource.ParseQuantity(value); err == nil {
			r.Asked[corev1.ResourceName(name)] = amount
		}
	}
}

// Namespace is what an estimate goes by.
type Namespace struct {
	Labels map[string]string
	Limits []corev1.LimitRangeItem
	// Presets are those that cover it. With AllPresets, the webhook acts here and knows no others.
	Presets    []*preset.Preset
	AllPresets bool
}

// Estimate stands in for a dry run that returned no pod. Other webhooks cannot be asked, so if the template and the
// presets are still those of the old pod, the new one is taken to get what that got.
func (r *Replacement) Estimate(in Namespace) {
	sent := r.Sent.DeepCopy()
	kubepod.DefaultResources(&sent.Spec, in.Limits)
	result := preset.Apply(sent, in.Presets, preset.Surroundings{Namespace: in.Labels, Ancestors: r.Ancestors})
	r.Declared, r.New = result.Pod, result.Pod
	if in.AllPresets {
		r.PresetsRefuse = result.Refusal()
	}
	had, gets := preset.ReadStamp(r.Old.Annotations), preset.ReadStamp(r.Declared.Annotations)
	if !in.AllPresets {
		maps.DeleteFunc(had, func(id preset.ID, _ string) bool { _, known := gets[id]; return !known })
	}
	if r.Origin == SameTemplate && maps.Equal(had, gets) {
		r.New = r.copyOfOld()
		r.New.Spec.NodeName = r.Sent.Spec.NodeName
		kubepod.DefaultResources(&r.New.Spec, in.Limits)
	}
	if class := r.New.Spec.PriorityClassName; class == r.Old.Spec.PriorityClassName || class == "" {
		r.New.Spec.Priority, r.New.Spec.PreemptionPolicy = r.Old.Spec.Priority, r.Old.Spec.PreemptionPolicy
	}
	if r.New.Spec.RuntimeClassName != nil {
		r.New.Spec.Overhead = r.Old.Spec.Overhead
	}
}
