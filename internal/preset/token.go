package preset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const tokenPath = "/var/run/secrets/kubernetes.io/serviceaccount"

// MountToken gives the containers that presets added the service account's token, where the API server is about to.
//
// The pod ends up the same either way. But if the API server changes it after the webhook, it calls the webhook a
// second time, which makes the creation of a pod with a sidecar about half as slow again.
func MountToken(before, after *corev1.Pod) {
	mount, automatic := tokenMount(before)
	if !automatic || before == after || after.Spec.ServiceAccountName != before.Spec.ServiceAccountName || !ptr.Deref(after.Spec.AutomountServiceAccountToken, true) {
		return
	}
	for c := range allContainers(after) {
		if !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenPath }) {
			c.VolumeMounts = append(slices.Clip(c.VolumeMounts), mount)
		}
	}
}

// tokenMount returns the mount that the API server has given the pod. One that the pod's author wrote is in its managed
// fields, and may be meant for no other container.
func tokenMount(pod *corev1.Pod) (corev1.VolumeMount, bool) {
	for c := range allContainers(pod) {
		for _, mount := range c.VolumeMounts {
			if mount.MountPath == tokenPath && isTokenMount(mount) {
				return mount, leftUnset(pod, mount.Name)
			}
		}
	}
	return corev1.VolumeMount{}, false
}
