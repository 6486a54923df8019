package preset

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// podDefaults has the fields of a pod's spec that are patched as a tree. Presets add to their lists only at the end.
type podDefaults struct {
	SecurityContext               *corev1.PodSecurityContext        `json:"securityContext,omitempty"`
	TopologySpreadConstraints     []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	Affinity                      *corev1.Affinity                  `json:"affinity,omitempty"`
	PriorityClassName             string                            `json:"priorityClassName,omitempty"`
	Priority                      *int32                            `json:"priority,omitempty"`
	PreemptionPolicy              *corev1.PreemptionPolicy          `json:"preemptionPolicy,omitempty"`
	RuntimeClassName              *string                           `json:"runtimeClassName,omitempty"`
	Overhead                      corev1.ResourceList               `json:"overhead,omitempty"`
	DNSConfig                     *corev1.PodDNSConfig              `json:"dnsConfig,omitempty"`
	HostAliases                   []corev1.HostAlias                `json:"hostAliases,omitempty"`
	TerminationGracePeriodSeconds *int64                            `json:"terminationGracePeriodSeconds,omitempty"`
}

func podDefaultsOf(s *corev1.PodSpec) *podDefaults {
	return &podDefaults{
		s.SecurityContext, s.TopologySpreadConstraints, s.Affinity, s.PriorityClassName, s.Priority, s.PreemptionPolicy,
		s.RuntimeClassName, s.Overhead, s.DNSConfig, s.HostAliases, s.TerminationGracePeriodSeconds,
	}
}

// tree patches the members of a JSON object that differ, and leaves alone those that neither side knows of.
func (p *patch) tree(path string, before, after map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[key]; !kept {
			*p = append(*p, Operation{Op: "remove", Path: path + "/" + pointerEscaper.Replace(key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		p.branch("add", path+"/"+pointerEscaper.Replace(key), before[key], after[key])
	}
}

// branch takes the operation that sets a value at the path: "add" would insert into a list.
func (p *patch) branch(set, path string, before, after any) {
	hadObject, _ := before.(map[string]any)
	hasObject, _ := after.(map[string]any)
	hadList, _ := before.([]any)
	hasList, _ := after.([]any)
	switch {
	case reflect.DeepEqual(before, after):
	case hadObject != nil && hasObject != nil:
		p.tree(path, hadObject, hasObject)
	case len(hadList) > 0 && len(hasList) >= len(hadList):
		for i, entry := range hasList {
			if at := path + "/" + strconv.Itoa(i); i < len(hadList) {
				p.branch("replace", at, hadList[i], entry)
			} else {
				write(p, "add", at, entry)
			}
		}
	default:
		write(p, set, path, after)
	}
}
