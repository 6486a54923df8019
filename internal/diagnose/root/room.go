package root

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/kube/placement"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

var insufficient = regexp.MustCompile(`(\d+) Insufficient ([\w./-]*\w)`)

func requestsOf(a *app) corev1.ResourceList {
	return resourcehelper.PodRequests(a.pod(), resourcehelper.PodResourcesOptions{})
}

// largest returns the most of a resource that any of the nodes has.
func largest(nodes []*corev1.Node, name corev1.ResourceName) (most resource.Quantity) {
	for _, node := range nodes {
		if has := node.Status.Allocatable[name]; has.Cmp(most) > 0 {
			most = has
		}
	}
	return most
}

// tooSmall is for a pod that would not fit on any open node even if that were empty.
func tooSmall(a *app, open, closed []*corev1.Node) *Root {
	requests := requestsOf(a)
	return firstRoot(slices.Sorted(maps.Keys(requests)), func(name corev1.ResourceName) *Root {
		asked, most := requests[name], largest(open, name)
		if asked.Cmp(most) <= 0 || len(open[0].Status.Allocatable) == 0 || (most.IsZero() && !strings.Contains(a.said(), string(name))) {
			return nil
		}
		if fitting := filter(closed, func(node *corev1.Node) bool { return asked.Cmp(node.Status.Allocatable[name]) <= 0 }); len(fitting) > 0 {
			return closedNodes(a, fitting).with(fmt.Sprintf("no other node has %s of %s", &asked, name))
		}
		if most.IsZero() {
			return notOffered(a, name, open)
		}
		r := noRoom(a, name)
		r.Message = fmt.Sprintf("%s requests %s %s for each pod, and the largest node that it may run on has %s", a.object().phrase(), &asked, name, readable(name, most))
		r.Certainty = Certain
		r.Fix = fmt.Sprintf("lower its request of %s, or add a larger node", name)
		return r
	})
}

// readable rounds an amount of bytes, which a node gives in Ki.
func readable(name corev1.ResourceName, amount resource.Quantity) string {
	if name != corev1.ResourceMemory && name != corev1.ResourceEphemeralStorage {
		return amount.String()
	}
	return fmt.Sprintf("%.3gGi", amount.AsApproximateFloat64()/(1<<30))
}

func notOffered(a *app, name corev1.ResourceName, nodes []*corev1.Node) *Root {
	message := fmt.Sprintf("no node that %s may run on offers %s", a.object().phrase(), name)
	words := append(wordsOf(string(name)), "device-plugin")
	if plugin := a.w.declared(workload.DaemonSet.Kind, words...); plugin != nil && !slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return a.w.keptOff(plugin, node.Name) == "" }) {
		return &Root{
			Cause: ResourceNotOffered, Detail: string(name), On: plugin.Object, Certainty: Likely, Message: message + ": " + a.w.keptOff(plugin, nodes[0].Name),
			Fix: "let the device plugin run on the nodes that have the device",
		}
	}
	return cmp.Or(a.w.provider("", words...).with(message), &Root{
		Cause: ResourceNotOffered, Detail: string(name), On: a.object(), Certainty: Likely, Message: message,
		Fix: "add a node with this resource and its device plugin, or correct the name in the pod's resources",
	})
}

func noRoom(a *app, name corev1.ResourceName) *Root {
	greediest := slices.MaxFunc(append(a.containers(), a.container()), func(x, y corev1.Container) int {
		return x.Resources.Requests.Name(name, resource.DecimalSI).Cmp(y.Resources.Requests[name])
	})
	r := &Root{Cause: NoRoom, Detail: string(name), On: a.object(), Field: a.containerField(greediest.Name, "resources.requests."+string(name)), Certainty: Likely}
	if strings.Contains(a.pod().Annotations["kubernetes.io/limit-ranger"], string(name)) {
		r.Evidence = []string{fmt.Sprintf("the default comes from LimitRange %s: %s", some(namesOf(all[corev1.LimitRange](a.w, a.namespace))), a.pod().Annotations["kubernetes.io/limit-ranger"])}
	}
	return r
}

// crowded is for what depends on the other pods of the nodes. Only the scheduler has seen all of those, so its message decides.
func crowded(a *app, open, closed []*corev1.Node) *Root {
	said, _, _ := strings.Cut(a.said(), "preemption:")
	short, nodes := corev1.ResourceName(""), 0
	for _, match := range insufficient.FindAllStringSubmatch(said, -1) {
		if n, _ := strconv.Atoi(match[1]); n > nodes {
			short, nodes = corev1.ResourceName(match[2]), n
		}
	}
	// These predicates run after the one for resources, so the nodes that they name have room.
	if r := neighbours(a, said); r != nil {
		return r
	}
	if cordoned := filter(closed, func(node *corev1.Node) bool { return onlyCordoned(a.pod(), node) }); len(cordoned) > 0 && short != "" {
		return cordon(cordoned, fmt.Sprintf("the nodes that are open to %s are short of %s, and the others are cordoned", a.object().phrase(), short))
	}
	if short == "" && strings.Contains(said, "Too many pods") {
		return tooManyPods(a, open)
	}
	if short == "" {
		return nil
	}
	return shortOf(a, short)
}

func tooManyPods(a *app, open []*corev1.Node) *Root {
	return &Root{
		Cause: NoRoom, Detail: "pods", On: a.object(), Certainty: Likely, Fix: "add a node, or raise the kubelets' maxPods",
		Message: fmt.Sprintf("the nodes that %s may run on have as many pods as they allow, at most %s", a.object().phrase(), new(largest(open, corev1.ResourcePods))),
	}
}

func shortOf(a *app, short corev1.ResourceName) *Root {
	r, asked := noRoom(a, short), requestsOf(a)[short]
	r.Message = fmt.Sprintf("%s requests %s %s for each pod, and no node that it may run on has that much free", a.object().phrase(), &asked, short)
	r.Fix = fmt.Sprintf("add a node, or lower the requests of %s of this workload or of others", short)
	if autoscalerSays(a) != "" {
		r.Fix = "let the autoscaler add a node, by lifting what its Event names; or lower the requests of " + string(short)
	}
	return r
}

func neighbours(a *app, said string) *Root {
	switch {
	case strings.Contains(said, "anti-affinity"):
		return keptOffBy(a, placement.AntiAffinity)
	case strings.Contains(said, "pod affinity") && ptr.Deref(a.pod().Spec.Affinity, corev1.Affinity{}).PodAffinity != nil:
		return keptOffBy(a, placement.Affinity)
	case strings.Contains(said, "free ports"):
		return keptOffBy(a, placement.HostPort)
	case strings.Contains(said, "topology spread"):
		return keptOffBy(a, placement.Spread)
	}
	return nil
}

// keptOffBy is for a pod that other pods keep off every node that has room.
func keptOffBy(a *app, by placement.Filter) *Root {
	affinity, name := ptr.Deref(a.pod().Spec.Affinity, corev1.Affinity{}), a.object().phrase()
	r := &Root{On: a.object(), Certainty: Likely}
	switch by {
	case placement.AntiAffinity:
		r.Cause, r.Field = AntiAffinityUnsatisfiable, a.field("affinity.podAntiAffinity")
		r.Message = "every node that has room for " + name + " has a pod that it must keep away from"
		if affinity.PodAntiAffinity != nil {
			r.Message += ", by its required podAntiAffinity to " + describePodTerms(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
		r.Fix = "make the anti-affinity preferred, run fewer replicas, or add a node; if a rollout is waiting for room, set maxSurge to 0 and maxUnavailable to 1"
	case placement.Affinity:
		terms := affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		r.Cause, r.Field = AffinityUnsatisfiable, a.field("affinity.podAffinity")
		r.Message = fmt.Sprintf("%s has a required podAffinity to %s, and no node that has room has such a pod", name, describePodTerms(terms))
		r.Fix = "start the pods that it must run beside, or correct the pod affinity"
		return cmp.Or(firstRoot(terms, func(term corev1.PodAffinityTerm) *Root {
			selector, _ := metav1.LabelSelectorAsSelector(term.LabelSelector)
			return firstRoot(filter(a.space.selected(cmp.Or(selector, labels.Nothing())), (*app).failing), blame).with(r.Message)
		}), r)
	case placement.HostPort:
		return hostPortTaken(a)
	case placement.Spread:
		r.Cause, r.Field = SpreadUnsatisfiable, a.field("topologySpreadConstraints")
		var keys []string
		for _, c := range a.pod().Spec.TopologySpreadConstraints {
			keys = append(keys, c.TopologyKey)
		}
		r.Message = fmt.Sprintf("no node that has room meets the topologySpreadConstraints of %s over %s", name, some(keys))
		r.Fix = "add or label nodes in the domains that lack them, or set whenUnsatisfiable to ScheduleAnyway"
		r.Evidence = labelsOnNodes(all[corev1.Node](a.w, ""), keys)
	default:
		return nil
	}
	return r
}

func describePodTerms(terms []corev1.PodAffinityTerm) string {
	var parts []string
	for _, term := range terms {
		parts = append(parts, metav1.FormatLabelSelector(term.LabelSelector)+" by "+term.TopologyKey)
	}
	return some(parts)
}
