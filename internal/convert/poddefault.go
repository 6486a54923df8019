package convert

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

type podDefaultSpec struct {
	podPresetSpec                `json:",inline"`
	Desc                         string                        `json:"desc"`
	InitContainers               []corev1.Container            `json:"initContainers"`
	Sidecars                     []v1.Sidecar                  `json:"sidecars"`
	Tolerations                  []corev1.Toleration           `json:"tolerations"`
	ImagePullSecrets             []corev1.LocalObjectReference `json:"imagePullSecrets"`
	Labels                       map[string]string             `json:"labels"`
	Annotations                  map[string]string             `json:"annotations"`
	ServiceAccountName           string                        `json:"serviceAccountName"`
	AutomountServiceAccountToken *bool                         `json:"automountServiceAccountToken"`
	Command                      []string                      `json:"command"`
	Args                         []string                      `json:"args"`
}

func podDefault(c *conversion, from *podDefaultSpec) error {
	spec := from.convert(c, v1.PodDefaultExcludeAnnotation)
	spec.Description, spec.OnConflict = text.Bound(from.Desc, text.MaxMessage), v1.ConflictReject
	spec.InitContainers, spec.Sidecars, spec.Command, spec.Args = from.InitContainers, from.Sidecars, from.Command, from.Args
	spec.Tolerations, spec.ImagePullSecrets, spec.Labels, spec.Annotations = from.Tolerations, from.ImagePullSecrets, from.Labels, from.Annotations
	spec.ServiceAccountName, spec.AutomountServiceAccountToken = from.ServiceAccountName, from.AutomountServiceAccountToken
	if len(spec.Sidecars) > 0 {
		spec.SidecarMode = v1.SidecarRegular
	}
	if from.ServiceAccountName != "" || from.AutomountServiceAccountToken != nil {
		spec.OnConflict = v1.ConflictOverride
		c.note("onConflict is Override, since a PodDefault overwrites the service account; other conflicts no longer refuse the pod")
	}
	return c.emitPreset(spec)
}
