package statefulset

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func (w *Workload) isClaim(volume string) bool {
	return slices.ContainsFunc(w.Spec.VolumeClaimTemplates, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == volume })
}

// withoutClaims returns a copy of a template without the volumes that the controller replaces with a member's claims.
func (w *Workload) withoutClaims(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	template.Spec.Volumes = slices.DeleteFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return w.isClaim(v.Name) })
	return template
}

// TemplateFor returns the template that a step's pod is built from. A second process may corrupt a member's data, so
// it has only the claims that the step names, which are the first member's.
func (w *Workload) TemplateFor(step *v1.StepRun) *corev1.PodTemplateSpec {
	template := w.withoutClaims(&w.Spec.Template)
	spec := &template.Spec
	for _, name := range step.Volumes {
		if w.isClaim(name) {
			claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: fmt.Sprint(name, "-", w.Name, "-", w.firstOrdinal())}
			spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}})
		}
	}
	unasked := func(name string) bool { return w.isClaim(name) && !slices.Contains(step.Volumes, name) }
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			c := &containers[i]
			c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return unasked(m.Name) })
			c.VolumeDevices = slices.DeleteFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return unasked(d.Name) })
		}
	}
	return template
}
