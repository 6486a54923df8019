package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/utils/ptr"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Pod is as much of one as bears on where others may go.
type Pod struct {
	Namespace, Name, Node string
	Labels                labels.Set
	Requests              corev1.ResourceList
	Priority              int32

	hostPorts []corev1.ContainerPort
	// apart is its required anti-affinity.
	apart []term
}

// Of keeps nothing else of a pod in memory.
func Of(pod *corev1.Pod) *Pod {
	p := &Pod{
		Namespace: pod.Namespace, Name: pod.Name, Node: pod.Spec.NodeName, Labels: pod.Labels, Priority: schedulinghelper.PodPriority(pod),
		Requests: resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}), apart: compile(pod, antiAffinityOf(pod).RequiredDuringSchedulingIgnoredDuringExecution),
	}
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return !kubepod.IsSidecar(&c) })
	for _, c := range slices.Concat(sidecars, pod.Spec.Containers) {
		for _, port := range c.Ports {
			// The API server fills this in for a pod, and not for a template.
			if pod.Spec.HostNetwork {
				port.HostPort = port.ContainerPort
			}
			if port.HostPort != 0 {
				p.hostPorts = append(p.hostPorts, port)
			}
		}
	}
	return p
}

func affinityOf(pod *corev1.Pod) corev1.PodAffinity {
	return ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).PodAffinity, corev1.PodAffinity{})
}

func antiAffinityOf(pod *corev1.Pod) corev1.PodAntiAffinity {
	return ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).PodAntiAffinity, corev1.PodAntiAffinity{})
}

// LooksAtOtherNamespaces reports whether any affinity or anti-affinity of a pod names or selects namespaces.
func LooksAtOtherNamespaces(pod *corev1.Pod) bool {
	near, apart := affinityOf(pod), antiAffinityOf(pod)
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, apart.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range slices.Concat(near.PreferredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(t corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil })
}

// A term is a PodAffinityTerm, compiled.
type term struct {
	key        string
	selector   labels.Selector
	namespaces []string
	// namespaceSelector may be nil.
	namespaceSelector labels.Selector
}

func compile(pod *corev1.Pod, declared []corev1.PodAffinityTerm) (terms []term) {
	for _, d := range declared {
		t := term{key: d.TopologyKey, namespaces: d.Namespaces}
		t.selector = narrowed(narrowed(selectorOf(d.LabelSelector), pod, selection.In, d.MatchLabelKeys), pod, selection.NotIn, d.MismatchLabelKeys)
		if d.NamespaceSelector != nil {
			t.namespaceSelector = selectorOf(d.NamespaceSelector)
		} else if len(d.Namespaces) == 0 {
			t.namespaces = []string{pod.Namespace}
		}
		terms = append(terms, t)
	}
	return terms
}

func selectorOf(declared *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(declared)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// narrowed adds the pod's own values of some labels to a selector.
func narrowed(selector labels.Selector, pod *corev1.Pod, operator selection.Operator, keys []string) labels.Selector {
	for _, key := range keys {
		value, has := pod.Labels[key]
		if requirement, err := labels.NewRequirement(key, operator, []string{value}); has && err == nil {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}
