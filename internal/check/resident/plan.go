package resident

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/podrun"
)

const (
	// maxOwners keeps the pod small. If all of them go at one moment, it is collected and made again.
	maxOwners = 10
	// retryAfter is when a pod that has a fault is made anew, since the fault may be in what admission gave it.
	retryAfter = 2 * time.Minute
	// shortestLife keeps a kubelet that turns the pod down from causing a flood of them.
	shortestLife = 10 * time.Second
)

// Group is the checks of a namespace that have one key, and the pods that have it.
type Group struct {
	Key    string
	Checks []v1.SyntheticCheck
	Pods   []corev1.Pod
	Events event.Lookup
}

// Plan is what to do about a group.
type Plan struct {
	// Keep is the runner. If there is none, Create is the name for one, or "" if none is wanted yet.
	Keep   *corev1.Pod
	Create string
	// Owners are those that the runner should have: the oldest checks, of which the first is its controller.
	Owners []metav1.OwnerReference
	Remove []*corev1.Pod
	// Fault is the runner's, and Working means that it has none. A pod that is starting has neither.
	Fault   *diagnose.Finding
	Working bool
	Next    time.Time
}

// Decide leaves one pod for as long as there is a check.
func Decide(g Group, site check.Site, now time.Time) Plan {
	plan, timer := Plan{Owners: owners(g.Checks)}, requeue.Timer{Now: now}
	slices.SortFunc(g.Pods, func(a, b corev1.Pod) int { return cmp.Compare(check.RunNumber(&b), check.RunNumber(&a)) })
	for i := range g.Pods {
		switch pod := &g.Pods[i]; {
		case pod.DeletionTimestamp != nil, !IsRunner(pod):
		case len(g.Checks) == 0, plan.Keep != nil, pod.Annotations[siteAnnotation] != hash(site):
			plan.Remove = append(plan.Remove, pod)
		default:
			plan.Keep = pod
		}
	}
	if pod := plan.Keep; pod != nil {
		plan.judge(g, &timer)
		replace := pod.CreationTimestamp.Add(retryAfter)
		if kubepod.Finished(pod) {
			replace = pod.CreationTimestamp.Add(shortestLife)
		}
		if plan.Fault != nil && !now.Before(replace) {
			plan.Keep, plan.Remove = nil, append(plan.Remove, pod)
		}
	}
	if plan.Keep == nil && len(g.Checks) > 0 {
		// A stale cache leads to the same name again, and so to no second pod.
		number := int64(1)
		if len(g.Pods) > 0 {
			number += check.RunNumber(&g.Pods[0])
		}
		plan.Create = "podsteward-runner-" + g.Key + "-" + strconv.FormatInt(number, 10)
	}
	plan.Next = timer.Next
	return plan
}

// IsRunner is false for a pod that only has the label, such as a copy for debugging.
func IsRunner(pod *corev1.Pod) bool {
	return pod.Labels[v1.RunnerLabel] != "" && slices.ContainsFunc(pod.OwnerReferences, func(ref metav1.OwnerReference) bool { return owner.KindOf(ref) == check.Kind.GroupKind() })
}

func (p *Plan) judge(g Group, timer *requeue.Timer) {
	f := diagnose.Diagnose(diagnose.Case{Pod: p.Keep, Now: timer.Now, Events: g.Events, Owner: check.Kind.Kind + "/" + p.Owners[0].Name})
	main := podrun.MainState(p.Keep)
	switch {
	case main.Running != nil && f == nil:
		p.Working = true
		return
	case main.Running != nil && f.Cause != diagnose.NodeNotReady:
		// One that has crashed lately proves itself by a report.
		p.Working = !f.Looping
	case f == nil && kubepod.Finished(p.Keep):
		p.Fault = &diagnose.Finding{Cause: diagnose.Unknown, Message: "its pod has ended"}
	case f == nil:
	case kubepod.Finished(p.Keep), main.Terminated != nil, f.Looping, !f.Slow && timer.Now.Sub(f.Since.Time) >= check.StartWithin:
		p.Fault = f
	}
	// The troubles of a pod that has not started show only in Events.
	timer.RequeueAfter(podrun.Poll)
}

func owners(checks []v1.SyntheticCheck) []metav1.OwnerReference {
	oldest := make([]*v1.SyntheticCheck, len(checks))
	for i := range checks {
		oldest[i] = &checks[i]
	}
	slices.SortFunc(oldest, func(a, b *v1.SyntheticCheck) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	var refs []metav1.OwnerReference
	for i, c := range oldest[:min(len(oldest), maxOwners)] {
		if i == 0 {
			// Without a controller, kubectl drain would stop at the pod.
			refs = append(refs, owner.ControllerRef(check.Kind, c))
		} else {
			refs = append(refs, owner.Ref(check.Kind, c))
		}
	}
	return refs
}

// SetFault changes what a check says of its runner. A fault keeps its first words, which would differ from pod to pod.
func SetFault(c *v1.SyntheticCheck, fault *v1.RunnerFault, now time.Time) {
	if !HasFault(c, fault) {
		c.Status.Runner.Fault = fault
		check.Plan(c, false, now)
	}
}

// HasFault reports whether a check says so already. For nil, it says that there is none.
func HasFault(c *v1.SyntheticCheck, fault *v1.RunnerFault) bool {
	stored := c.Status.Runner.Fault
	return stored == fault || (stored != nil && fault != nil && stored.Reason == fault.Reason)
}
