package retention

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// A survey is how the finished pods stand with a PodRetention.
type survey struct {
	kept, protected int32
	// due has the oldest first.
	due []*kubepod.Pod
	// doubt tells of an owner that could not be read.
	doubt string
}

// A litter is the pods that one count applies to. Those without an owner are one litter in each namespace.
type litter struct {
	workload types.UID
	phase    corev1.PodPhase
}

func (p *pass) survey(ctx context.Context) (s survey, invalid error) {
	spec := &p.object.Spec
	namespaces, err := metav1.LabelSelectorAsSelector(spec.NamespaceSelector)
	if err != nil {
		return s, fmt.Errorf("spec.namespaceSelector: %w", err)
	}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(spec.Selector, &metav1.LabelSelector{}))
	if err != nil {
		return s, fmt.Errorf("spec.selector: %w", err)
	}
	for _, namespace := range p.Pods.Namespaces() {
		if set, err := p.Catalog.Namespaces.Labels(ctx, namespace); err == nil && namespaces.Matches(set) && !p.Catalog.IsExempt(namespace) {
			p.surveyNamespace(ctx, &s, namespace, slices.DeleteFunc(p.Pods.In(namespace), func(pod *kubepod.Pod) bool {
				_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
				return pod.Ended.IsZero() || pod.DeletionTimestamp != nil || mirror || pod.Labels[v1.RunLabel] != "" || !selector.Matches(labels.Set(pod.Labels))
			}))
		}
	}
	slices.SortFunc(s.due, byAge)
	return s, nil
}

func byAge(a, b *kubepod.Pod) int {
	return cmp.Or(a.Ended.Compare(b.Ended), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func (p *pass) surveyNamespace(ctx context.Context, s *survey, namespace string, finished []*kubepod.Pod) {
	parents := sync.OnceValue(func() sets.Set[types.UID] { return p.ownersOfActivePods(ctx, namespace) })
	spec := &p.object.Spec
	keep := map[corev1.PodPhase]*int32{corev1.PodSucceeded: spec.KeepSucceeded, corev1.PodFailed: spec.KeepFailed}
	newer := map[litter]int32{}
	slices.SortFunc(finished, byAge)
	for _, pod := range slices.Backward(finished) {
		ancestors := p.Catalog.Owners.Of(ctx, &pod.ObjectMeta)
		if !covers(spec.OwnerKinds, pod, ancestors) {
			continue
		}
		key := litter{phase: pod.Phase}
		if top, controlled := ancestors.Workload(); controlled {
			key.workload = top.UID
		} else if len(ancestors) > 0 {
			key.workload = ancestors[0].UID
		}
		newer[key]++
		limit := keep[pod.Phase]
		if (limit == nil || newer[key] <= *limit) && (spec.MaxAge == nil || !p.Reached(pod.Ended.Add(spec.MaxAge.Duration))) {
			s.kept++
			continue
		}
		done, err := p.owners.done(ctx, pod.Namespace, ancestors)
		if done && !parents().Has(pod.UID) {
			s.due = append(s.due, pod)
			continue
		}
		s.protected++
		if p.RequeueAfter(askAgainAfter + time.Second); err != nil {
			s.doubt = max(s.doubt, err.Error())
		}
	}
}

// ownersOfActivePods returns what must stay, because the garbage collector would take a running pod with it.
func (p *pass) ownersOfActivePods(ctx context.Context, namespace string) sets.Set[types.UID] {
	owners := sets.New[types.UID]()
	for _, pod := range p.Pods.In(namespace) {
		if pod.Active() {
			for _, ancestor := range p.Catalog.Owners.Of(ctx, &pod.ObjectMeta) {
				owners.Insert(ancestor.UID)
			}
		}
	}
	return owners
}

// covers takes the kind of the pod's workload for that of its controller. Each of its other owners must be listed itself.
func covers(kinds []string, pod *kubepod.Pod, ancestors owner.Ancestors) bool {
	listed := func(ref metav1.OwnerReference) bool {
		kind := owner.KindOf(ref)
		return slices.Contains(kinds, kind.Kind+"."+kind.Group) || (workload.IsBuiltIn(kind) && slices.Contains(kinds, kind.Kind))
	}
	if len(pod.OwnerReferences) == 0 {
		return slices.Contains(kinds, v1.NoOwner)
	}
	top, controlled := ancestors.Workload()
	return !slices.ContainsFunc(pod.OwnerReferences, func(ref metav1.OwnerReference) bool {
		return !listed(ref) && (!controlled || !ptr.Deref(ref.Controller, false) || !listed(top.OwnerReference))
	})
}
