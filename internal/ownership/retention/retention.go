// Package retention decides which finished pods a PodRetention removes.
package retention

import (
	"cmp"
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
	"github.com/podsteward/podsteward/internal/kube/condition"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Policy is a PodRetention that is ready for use.
type Policy struct {
	spec             *v1.PodRetentionSpec
	namespaces, pods labels.Selector
}

// Compile returns the policy, or what is wrong with it.
func Compile(spec *v1.PodRetentionSpec) (*Policy, error) {
	namespaces, err := metav1.LabelSelectorAsSelector(spec.NamespaceSelector)
	if err != nil {
		return nil, fmt.Errorf("spec.namespaceSelector: %w", err)
	}
	pods, err := metav1.LabelSelectorAsSelector(cmp.Or(spec.Selector, &metav1.LabelSelector{}))
	if err != nil {
		return nil, fmt.Errorf("spec.selector: %w", err)
	}
	return &Policy{spec, namespaces, pods}, nil
}

// Covers reports whether it is for a namespace with these labels.
func (p *Policy) Covers(namespace labels.Set) bool { return p.namespaces.Matches(namespace) }

// Owners looks them up. Ended is asked only about those of pods that would otherwise go.
type Owners struct {
	Of    func(*kubepod.Pod) owner.Ancestors
	Ended func(namespace string, a owner.Ancestor) (bool, error)
}

// Plan is what becomes of the finished pods.
type Plan struct {
	Kept, Protected int32
	// Due has the oldest first.
	Due []*kubepod.Pod
	// Unknown names an owner that could not be read.
	Unknown string
	requeue.Timer
}

// AskAgainAfter is how soon an owner that protects a pod is looked at again.
const AskAgainAfter = 10 * time.Second

// Plan takes all the pods of each namespace that the policy covers.
func (p *Policy) Plan(namespaces [][]*kubepod.Pod, owners Owners, now time.Time) Plan {
	plan := Plan{Timer: requeue.Timer{Now: now}}
	for _, pods := range namespaces {
		p.planNamespace(&plan, pods, owners)
	}
	slices.SortFunc(plan.Due, byAge)
	return plan
}

func byAge(a, b *kubepod.Pod) int {
	return cmp.Or(a.Ended.Compare(b.Ended), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// A group is the pods that one count applies to. Those without an owner are one group in each namespace.
type group struct {
	workload types.UID
	phase    corev1.PodPhase
}

func (p *Policy) planNamespace(plan *Plan, pods []*kubepod.Pod, owners Owners) {
	finished := slices.DeleteFunc(slices.Clone(pods), func(pod *kubepod.Pod) bool {
		_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
		return pod.Ended.IsZero() || pod.DeletionTimestamp != nil || mirror || pod.Labels[v1.RunLabel] != "" || !p.pods.Matches(labels.Set(pod.Labels))
	})
	slices.SortFunc(finished, byAge)
	parents := sync.OnceValue(func() sets.Set[types.UID] { return ownersOfActive(pods, owners) })
	keep, newer := map[corev1.PodPhase]*int32{corev1.PodSucceeded: p.spec.KeepSucceeded, corev1.PodFailed: p.spec.KeepFailed}, map[group]int32{}
	for _, pod := range slices.Backward(finished) {
		ancestors := owners.Of(pod)
		if !listed(p.spec.OwnerKinds, pod, ancestors) {
			continue
		}
		key := group{phase: pod.Phase}
		if top, controlled := ancestors.Workload(); controlled {
			key.workload = top.UID
		} else if len(ancestors) > 0 {
			key.workload = ancestors[0].UID
		}
		newer[key]++
		var expiry time.Time
		if p.spec.MaxAge != nil {
			expiry = pod.Ended.Add(p.spec.MaxAge.Duration)
		}
		if limit := keep[pod.Phase]; (limit == nil || newer[key] <= *limit) && (expiry.IsZero() || plan.Now.Before(expiry)) {
			plan.Kept++
			plan.RequeueAt(expiry)
			continue
		}
		done, err := owners.Done(pod.Namespace, ancestors)
		if done && !parents().Has(pod.UID) {
			plan.Due = append(plan.Due, pod)
			continue
		}
		plan.Protected++
		plan.RequeueAfter(AskAgainAfter + time.Second)
		if err != nil {
			// The greatest one, so that the status does not change with the order of the cache.
			plan.Unknown = max(plan.Unknown, err.Error())
		}
	}
}

// ownersOfActive returns what must stay, because the garbage collector would take a running pod with it.
func ownersOfActive(pods []*kubepod.Pod, owners Owners) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, pod := range pods {
		if pod.Active() {
			for _, ancestor := range owners.Of(pod) {
				uids.Insert(ancestor.UID)
			}
		}
	}
	return uids
}

// Done reports whether all of a pod's ancestors are sure to be done with it.
func (o Owners) Done(namespace string, ancestors owner.Ancestors) (bool, error) {
	// Above a controller that replaces its pods, nothing waits for one that has finished.
	replaced := false
	for _, a := range ancestors {
		switch kind := a.GroupKind(); {
		case a.Err != nil:
			return false, fmt.Errorf("their owner %s in %s is unknown: %w", a, namespace, a.Err)
		case workload.IsBuiltIn(kind) && kind != workload.Job.GroupKind():
			replaced = replaced || a.Controls
		case replaced && a.Controls:
		default:
			if ended, err := o.Ended(namespace, a); !ended {
				return false, err
			}
		}
	}
	return true, nil
}

// listed takes the kind of the pod's workload for that of its controller. Each of its other owners must be named itself.
func listed(kinds []string, pod *kubepod.Pod, ancestors owner.Ancestors) bool {
	named := func(ref metav1.OwnerReference) bool {
		kind := owner.KindOf(ref)
		return slices.Contains(kinds, kind.Kind+"."+kind.Group) || (workload.IsBuiltIn(kind) && slices.Contains(kinds, kind.Kind))
	}
	if len(pod.OwnerReferences) == 0 {
		return slices.Contains(kinds, v1.NoOwner)
	}
	top, controlled := ancestors.Workload()
	return !slices.ContainsFunc(pod.OwnerReferences, func(ref metav1.OwnerReference) bool {
		return !named(ref) && (!controlled || !ptr.Deref(ref.Controller, false) || !named(top.OwnerReference))
	})
}

// maxDuePods is how many the status names.
const maxDuePods = 10

// SetStatus gives a PodRetention the counts of a plan, or says that it is invalid.
func SetStatus(r *v1.PodRetention, plan Plan, invalid error) {
	status := &r.Status
	status.ObservedGeneration, status.Kept, status.Protected, status.Due, status.DuePods = r.Generation, plan.Kept, plan.Protected, 0, nil
	for _, pod := range plan.Due {
		status.Due++
		if len(status.DuePods) < maxDuePods {
			status.DuePods = append(status.DuePods, pod.Namespace+"/"+pod.Name)
		}
	}
	ready := metav1.Condition{Type: v1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1.ReasonActive}
	if invalid != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, v1.ReasonInvalid, invalid.Error()
	} else if plan.Unknown != "" {
		ready.Message = "Some pods are protected, because " + plan.Unknown
	}
	condition.Set(&status.Conditions, r.Generation, plan.Now, ready)
}
