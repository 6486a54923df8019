package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Bare returns a template without the label that the Deployment controller adds.
func Bare(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return template
}

// Fingerprint is the same for a workload's template and for that of its revision.
func Fingerprint(template *corev1.PodTemplateSpec) string {
	// A template came from JSON, and can be made that again.
	encoded, _ := json.Marshal(Bare(template))
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}

// Base is the fingerprint of a template without what kubectl rollout restart and a repair add.
func Base(template *corev1.PodTemplateSpec) string {
	template = template.DeepCopy()
	delete(template.Annotations, "kubectl.kubernetes.io/restartedAt")
	delete(template.Annotations, v1.RolloutAnnotation)
	return Fingerprint(template)
}
