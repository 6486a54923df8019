package pod

import (
	corev1 "k8s.io/api/core/v1"
)

// DefaultResources fills in the resources of a template's containers, as the API server does before any webhook sees
// the pod: a limit stands in for a missing request, and then the namespace's LimitRanges give their defaults.
func DefaultResources(spec *corev1.PodSpec, ranges []corev1.LimitRangeItem) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			own := &containers[i].Resources
			fillIn(&own.Requests, own.Limits)
			for _, item := range ranges {
				if item.Type == corev1.LimitTypeContainer {
					fillIn(&own.Limits, item.Default)
					fillIn(&own.Requests, item.DefaultRequest)
				}
			}
		}
	}
}

func fillIn(amounts *corev1.ResourceList, defaults corev1.ResourceList) {
	for name, amount := range defaults {
		if *amounts == nil {
			*amounts = corev1.ResourceList{}
		}
		if _, set := (*amounts)[name]; !set {
			(*amounts)[name] = amount.DeepCopy()
		}
	}
}
