package convert

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

type podPresetSpec struct {
	Selector     *metav1.LabelSelector  `json:"selector"`
	Env          []corev1.EnvVar        `json:"env"`
	EnvFrom      []corev1.EnvFromSource `json:"envFrom"`
	Volumes      []corev1.Volume        `json:"volumes"`
	VolumeMounts []corev1.VolumeMount   `json:"volumeMounts"`
}

// convert keeps running pods as they are, since none of these tools touched one.
func (from *podPresetSpec) convert(c *conversion, optOut string) v1.PodPresetSpec {
	return v1.PodPresetSpec{
		Selector: cmp.Or(from.Selector, &metav1.LabelSelector{}), OnConflict: v1.ConflictSkip, ExcludeAnnotations: []string{optOut},
		Repair: v1.Repair{Missed: v1.RepairNever, Outdated: v1.RepairNever},
		Injection: v1.Injection{
			Env: lastOfEach(c, "spec.env", from.Env, func(v corev1.EnvVar) string { return v.Name }), EnvFrom: from.EnvFrom,
			Volumes:      lastOfEach(c, "spec.volumes", from.Volumes, func(v corev1.Volume) string { return v.Name }),
			VolumeMounts: lastOfEach(c, "spec.volumeMounts", from.VolumeMounts, func(m corev1.VolumeMount) string { return m.MountPath }),
		},
	}
}

func lastOfEach[T any](c *conversion, field string, items []T, key func(T) string) (kept []T) {
	at := map[string]int{}
	for _, item := range items {
		if earlier, twice := at[key(item)]; twice {
			kept[earlier] = item
			c.lose(field, key(item)+" is there twice, and only the last is kept")
		} else {
			at[key(item)], kept = len(kept), append(kept, item)
		}
	}
	return kept
}

func podPreset(c *conversion, from *podPresetSpec) error {
	return c.emitPreset(from.convert(c, v1.PodPresetExcludeAnnotation))
}
