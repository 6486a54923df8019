package root

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// An app is the pods of one workload that fare alike. One of them stands for all.
type app struct {
	w         *world
	space     *space
	namespace string
	// pods is empty if they are refused, and troubles if they are well.
	pods     []*kubepod.Pod
	troubles triage.Group
	// check is the SyntheticCheck whose probe it stands for, if any.
	check Object

	// The rest is worked out when it is first needed.
	whole        *corev1.Pod
	declared     []setting
	failed       map[Log][]*logline.Failure
	tellingLines []string
	history      *[2]*revision
	// fault is the root before it is moved to a preset.
	root, fault *Root
	visited     bool
}

// trouble returns nil for an app that is well.
func (a *app) trouble() *triage.Trouble {
	if len(a.troubles) == 0 {
		return nil
	}
	return a.troubles.Example()
}

// has reports whether the app's trouble has one of these causes.
func (a *app) has(causes ...diagnose.Cause) bool {
	return len(a.troubles) > 0 && slices.Contains(causes, a.troubles[0].Cause)
}

// failing leaves out the pods that are only starting or ending.
func (a *app) failing() bool {
	return slices.ContainsFunc(a.troubles, func(t *triage.Trouble) bool { return !t.Due(0).After(a.w.Now) })
}

func (a *app) ready() bool {
	return slices.ContainsFunc(a.pods, func(pod *kubepod.Pod) bool { return pod.Health.Ready })
}

func (a *app) example() *kubepod.Pod {
	if t := a.trouble(); t != nil {
		return t.Subject
	}
	return cmp.Or(find(a.pods, func(pod *kubepod.Pod) bool { return pod.Symptoms != nil }), a.pods[0])
}

func (a *app) labels() map[string]string {
	if t := a.trouble(); t != nil {
		return t.Labels
	}
	return a.example().Labels
}

func (a *app) ancestors() owner.Ancestors {
	if t := a.trouble(); t != nil {
		return t.Ancestors
	}
	return a.space.AncestorsOf(&a.example().ObjectMeta)
}

// object is the topmost controller, or the pod if it has none or is static.
func (a *app) object() Object {
	if a.check.Name != "" {
		return a.check
	}
	if top, owned := a.ancestors().Workload(); owned && (top.Kind != "Node" || a.example() == nil) {
		return Object{top.APIVersion, top.Kind, a.namespace, top.Name}
	}
	return core("Pod", a.namespace, a.example().Name)
}

// controller returns the nearest owner of a kind.
func (a *app) controller(kind schema.GroupVersionKind) (name string) {
	return find(a.ancestors(), func(o owner.Ancestor) bool { return o.Controls && o.GroupKind() == kind.GroupKind() }).Name
}

// pod returns the whole of the example, or as much as is known. For pods that are refused it is made from the template.
func (a *app) pod() *corev1.Pod {
	if a.whole != nil {
		return a.whole
	}
	a.whole = &corev1.Pod{}
	if example := a.example(); example == nil {
		a.whole.Namespace, a.whole.Labels = a.namespace, a.labels()
		if t := find(a.w.templates(a.namespace), func(t *template) bool { return a.trouble().Below(t.Kind, t.Name) }); t != nil {
			a.whole.Spec = t.pod.Spec
		}
	} else if a.w.source.Get(a.namespace, example.Name, a.whole) != Present {
		a.whole = cmp.Or(example.Trimmed(), &corev1.Pod{ObjectMeta: example.ObjectMeta})
	}
	return a.whole
}

func (a *app) containers() []corev1.Container {
	return slices.Concat(a.pod().Spec.InitContainers, a.pod().Spec.Containers)
}

func (a *app) containerNamed(name string) corev1.Container {
	return find(a.containers(), func(c corev1.Container) bool { return c.Name == name })
}

// container returns the one that has the trouble, or else the first.
func (a *app) container() corev1.Container {
	if t := a.trouble(); t != nil && t.Container != "" {
		return a.containerNamed(t.Container)
	}
	return find(a.pod().Spec.Containers, func(c corev1.Container) bool { return !isMeshProxy(c) })
}

func isMeshProxy(c corev1.Container) bool {
	return c.Name == "istio-proxy" || c.Name == "linkerd-proxy"
}

func (a *app) status(container string) corev1.ContainerStatus {
	statuses := slices.Concat(a.pod().Status.InitContainerStatuses, a.pod().Status.ContainerStatuses)
	return find(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container })
}

// events returns those about the example, and not about an earlier pod of its name.
func (a *app) events() []*event.Event {
	pod := a.example()
	if pod == nil || a.space.Evidence == nil {
		return nil
	}
	var events []*event.Event
	if pod.Symptoms != nil {
		events = a.space.Events("Pod", pod.Name)
	} else {
		events = a.w.source.Events(a.namespace, "Pod", pod.Name)
	}
	return filter(events, func(e *event.Event) bool { return !e.Last.Before(pod.CreationTimestamp.Time) })
}

// said joins all that Kubernetes says of the trouble.
func (a *app) said() string {
	t := a.trouble()
	return strings.Join(append([]string{t.Message}, t.Evidence...), "\n")
}

// symptom is the trouble as evidence.
func (a *app) symptom() string {
	message, _, _ := strings.Cut(a.trouble().Message, " preemption: ")
	return a.object().String() + ": " + strings.TrimSuffix(message, " no new claims to deallocate,")
}

// field returns the path in the workload of a field of the pod's spec.
func (a *app) field(inSpec string) string {
	switch o := a.object(); {
	case o.Kind == "Pod":
		return "spec." + inSpec
	case o.Kind == workload.CronJob.Kind:
		return "spec.jobTemplate.spec.template.spec." + inSpec
	case workload.IsBuiltIn(schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind()):
		return "spec.template.spec." + inSpec
	}
	return ""
}

// containerField names a container and not its index, which differs in the template if something is injected.
func (a *app) containerField(container, inContainer string) string {
	list := "containers"
	if slices.ContainsFunc(a.pod().Spec.InitContainers, func(c corev1.Container) bool { return c.Name == container }) {
		list = "initContainers"
	}
	return a.field(strings.TrimSuffix(list+"["+container+"]."+inContainer, "."))
}

// hurt adds the app to those that a root affects.
func (a *app) hurt(r *Root) *Root {
	if r == nil || r == dismissed {
		return nil
	}
	r = r.hurting(a.object(), len(a.pods))
	r.Explains = slices.Concat(r.Explains, a.troubles)
	return r
}

// finished reports whether a container has done its work.
func (a *app) finished(container string) bool {
	end := a.status(container).State.Terminated
	return end != nil && end.ExitCode == 0
}

// isNew reports whether the app's example was made so lately that its faults may not have shown yet.
func (a *app) isNew() bool { return a.w.Now.Sub(a.pod().CreationTimestamp.Time) < time.Hour }

// lastingLabels leaves out those that change from pod to pod or from rollout to rollout, which are no use in a selector.
func (a *app) lastingLabels() labels.Set {
	lasting := maps.Clone(a.labels())
	maps.DeleteFunc(lasting, func(key, _ string) bool {
		return containsAny(key, "hash", "istio.io/", "pod-name", "pod-index", "generation", "controller-uid", "job-name", "/version", "helm.sh/chart")
	})
	return lasting
}
