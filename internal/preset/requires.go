package preset

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// unmetRequirements says which of the presets that the pod's annotation requires are not in it, and why.
func (r Result) unmetRequirements(presets []*Preset, around Surroundings) []string {
	if _, mirror := r.Pod.Annotations[corev1.MirrorPodAnnotationKey]; mirror {
		return nil
	}
	var unmet []string
	for entry := range strings.SplitSeq(r.Pod.Annotations[v1.RequiresAnnotation], ",") {
		id := ID(strings.TrimSpace(entry))
		named := func(p *Preset) bool { return p.ID == id }
		var why string
		switch i, known := slices.IndexFunc(r.Selected, named), slices.IndexFunc(presets, named); {
		case id == "", i >= 0 && r.Applied(r.Selected[i]):
			continue
		case len(validation.IsDNS1123Subdomain(strings.TrimPrefix(string(id), clusterPrefix))) > 0:
			unmet = append(unmet, fmt.Sprintf("%q in the annotation %s is not NAME or cluster/NAME", id, v1.RequiresAnnotation))
			continue
		case i >= 0:
			why = "but " + r.Conflicts.Of(id)[0].String()
		case known < 0:
			why = "which does not exist, is invalid, or is not for this namespace"
		case presets[known].optOutOf(&r.Pod.ObjectMeta) != "":
			why = "but opts out of presets with " + presets[known].optOutOf(&r.Pod.ObjectMeta)
		default:
			why = "which does not select it"
			if unknown := presets[known].UnknownOwner(&r.Pod.ObjectMeta, around); unknown != nil {
				why = "but " + unknown.Error()
			}
		}
		unmet = append(unmet, fmt.Sprintf("the pod requires %s, %s", id.Describe(), why))
	}
	return unmet
}
