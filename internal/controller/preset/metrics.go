package preset

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/publish"
)

// publishCounts takes nil for a preset that is gone or not in force.
func publishCounts(key types.NamespacedName, counts *v1.PodCounts) {
	if counts == nil {
		publish.PresetPods.DeletePartialMatch(prometheus.Labels{"preset_namespace": key.Namespace, "preset": key.Name})
		return
	}
	for state, count := range map[string]int32{
		"current": counts.Current, "missed": counts.Missed, "outdated": counts.Outdated, "conflicting": counts.Conflicting,
	} {
		publish.PresetPods.WithLabelValues(key.Namespace, key.Name, state).Set(float64(count))
	}
}
