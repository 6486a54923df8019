package preset

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Dropped warns of each field of the preset that an API server has left out of the trial. It does that in silence,
// with a field that is newer than itself or whose feature gate is off.
func (t Trial) Dropped(answer *corev1.PodTemplateSpec) (warnings []string) {
	// Pod templates can always be encoded.
	sent, _ := json.Marshal(t.Template)
	kept, _ := json.Marshal(answer)
	for _, cause := range t.Blame(missingFields(field.NewPath("template"), sent, kept)) {
		warnings = append(warnings, cause.Field+": this cluster's API server drops the field, so pods go without it and may count as missed; it takes a newer Kubernetes, or a feature gate")
	}
	return warnings
}

// missingFields compares no values, since the API server fills in defaults and rounds quantities.
func missingFields(path *field.Path, sent, kept json.RawMessage) (missing []metav1.StatusCause) {
	if kept == nil {
		return []metav1.StatusCause{{Field: path.String()}}
	}
	var sentFields, keptFields map[string]json.RawMessage
	if json.Unmarshal(sent, &sentFields) == nil && json.Unmarshal(kept, &keptFields) == nil {
		for _, name := range slices.Sorted(maps.Keys(sentFields)) {
			missing = append(missing, missingFields(path.Child(name), sentFields[name], keptFields[name])...)
		}
	}
	var sentItems, keptItems []json.RawMessage
	if json.Unmarshal(sent, &sentItems) == nil && json.Unmarshal(kept, &keptItems) == nil {
		for i := range min(len(sentItems), len(keptItems)) {
			missing = append(missing, missingFields(path.Index(i), sentItems[i], keptItems[i])...)
		}
	}
	return missing
}
