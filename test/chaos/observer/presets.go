package observer

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A preset is of either kind. The observer understands matchLabels and plain variables.
type preset struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector metav1.LabelSelector
		Env      []corev1.EnvVar
		Required bool
	}
	Status struct {
		Pods struct{ Current, Missed, Outdated int }
	}
}

func (o *Observer) selecting(namespace string, pod labels.Set) []*preset {
	return slices.DeleteFunc(all[*preset](o), func(p *preset) bool {
		return namespace != o.covered || !labels.SelectorFromSet(p.Spec.Selector.MatchLabels).Matches(pod)
	})
}

func (p *preset) isIn(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(p.Spec.Env, func(v corev1.EnvVar) bool { return variable(pod, v.Name) != v.Value })
}

func (o *Observer) current(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(o.selecting(pod.Namespace, pod.Labels), func(p *preset) bool { return !p.isIn(pod) })
}

func (o *Observer) judgeInjection(pod *corev1.Pod) {
	o.counts["pods created"]++
	for _, p := range o.selecting(pod.Namespace, pod.Labels) {
		// An earlier version will do: the pod may have been on its way when the preset changed.
		switch lacks := variable(pod, p.Spec.Env[0].Name) == ""; {
		case p.Spec.Required && lacks:
			o.violate("required", "pod "+pod.Name+" lacks the required preset "+p.Name)
		case p.Spec.Required:
			o.counts["pods with a required preset"]++
		case lacks:
			o.counts["presets missed"]++
		}
	}
}

func (o *Observer) judgeEvent(event *corev1.Event) {
	if t := template(o.objects[event.InvolvedObject.UID]); t != nil && event.Reason == "FailedCreate" {
		o.judgeRefusal(event.Namespace, t.Labels, event.Message)
	}
}

// Refused takes the error that the creation of a pod got.
func (o *Observer) Refused(pod *corev1.Pod, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.judgeRefusal(pod.Namespace, pod.Labels, err.Error())
}

func (o *Observer) judgeRefusal(namespace string, pod labels.Set, message string) {
	switch {
	case !strings.Contains(message, "podsteward"):
		// The API server itself is down.
	case slices.ContainsFunc(o.selecting(namespace, pod), func(p *preset) bool { return p.Spec.Required }):
		o.counts["required pods refused"]++
	case pod["app"] == members && strings.Contains(message, ".statefulsets.hooks."):
		// That is how a StatefulSet's rollout is held.
		o.counts["members held"]++
	default:
		o.violate("refusal", "a pod with the labels "+pod.String()+" was refused: "+message)
	}
}
