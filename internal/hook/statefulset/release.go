package statefulset

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Plan is what to write, in this order, so that nothing is done before it is recorded.
type Plan struct {
	Labels []Relabelling
	// Serving is what v1.ServingAnnotation is to be. A change to it makes the controller look again too.
	Serving string
	// Replace has the pods to delete, which come back at that revision.
	Replace []*corev1.Pod
}

// Relabelling is a change to the v1.ReleasedLabel of a revision.
type Relabelling struct{ Before, After *appsv1.ControllerRevision }

// label takes an empty value for none.
func (p *Plan) label(r *revision, value string) {
	if !r.stored || r.Labels[v1.ReleasedLabel] == value {
		return
	}
	after := r.DeepCopy()
	metav1.SetMetaDataLabel(&after.ObjectMeta, v1.ReleasedLabel, value)
	if value == "" {
		delete(after.Labels, v1.ReleasedLabel)
	}
	p.Labels = append(p.Labels, Relabelling{r.ControllerRevision, after})
}

// Release returns how far the rollout may go. The revisions that are given up lose their pods.
func (w *Workload) Release(permit hook.Permit, givenUp []string) Plan {
	plan, serving := Plan{}, w.serving()
	if hook.NameOf(w) == "" {
		if w.target != nil && w.target.withdrawn() {
			plan.label(w.target, "")
		}
		return plan
	}
	starts := permit.StartNew && w.Facts().Revision != ""
	if starts {
		serving = w.target
	} else {
		serving = cmp.Or(w.named(permit.Revive), serving)
	}
	if serving == nil {
		return plan
	}
	plan.Serving = serving.Name
	failed := sets.New[string]()
	var inTheWay []*corev1.Pod
	for _, r := range w.revisions {
		label := r.Labels[v1.ReleasedLabel]
		var broken []*corev1.Pod
		if (starts || permit.Withdraw) && r != serving && r != w.target && slices.Contains(permit.Overtaken, r.Name) {
			broken = w.brokenOf(r)
		}
		inTheWay = append(inTheWay, broken...)
		switch {
		// It is no revision to go back to either.
		case len(broken) > 0 && len(broken) == r.pods:
			label = withdrawn
		case r != serving && ((r == w.target && permit.Withdraw) || (r != w.target && slices.Contains(givenUp, r.Name))):
			label = withdrawn
		case (r == w.target && starts) || (label == "" && r.served()):
			label = strconv.FormatInt(r.Revision, 10)
		}
		if label == withdrawn && r != serving {
			failed.Insert(r.Name)
		}
		plan.label(r, label)
	}
	plan.Replace = w.toReplace(failed, serving == w.target && w.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType)
	plan.Replace = append(plan.Replace, slices.DeleteFunc(inTheWay, func(pod *corev1.Pod) bool { return slices.Contains(plan.Replace, pod) })...)
	return plan
}

// brokenOf returns the pods of a revision that crash, cannot start or have no node, and that a rolling update is to
// replace. One that is only unready may be recovering its data.
func (w *Workload) brokenOf(r *revision) []*corev1.Pod {
	strategy := w.Spec.UpdateStrategy
	partition := int(ptr.Deref(ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0))
	return slices.DeleteFunc(slices.Clone(w.pods), func(pod *corev1.Pod) bool {
		stays := strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || w.ordinalOf(pod) < w.firstOrdinal()+partition
		broken := kubepod.Slim(pod).Health.Error != "" || (pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName == "")
		return revisionOf(pod) != r.Name || pod.DeletionTimestamp != nil || stays || !broken
	})
}

// toReplace returns the pods of failed revisions that are not ready, which the controller would wait for without end.
// Unless it is rolling the others itself, they follow one at a time, the last first, while all members are available.
func (w *Workload) toReplace(failed sets.Set[string], controllerRolls bool) []*corev1.Pod {
	var stuck, ready []*corev1.Pod
	for _, pod := range w.pods {
		switch {
		case !failed.Has(revisionOf(pod)) || pod.DeletionTimestamp != nil:
		case !isReady(pod):
			stuck = append(stuck, pod)
		case w.isMember(pod):
			ready = append(ready, pod)
		}
	}
	allAvailable := w.Status.AvailableReplicas == w.replicas() && len(w.pods) == int(w.replicas()) &&
		!slices.ContainsFunc(w.pods, func(pod *corev1.Pod) bool { return !isReady(pod) })
	if len(ready) == 0 || controllerRolls || !allAvailable {
		return stuck
	}
	return []*corev1.Pod{slices.MaxFunc(ready, func(a, b *corev1.Pod) int { return cmp.Compare(w.ordinalOf(a), w.ordinalOf(b)) })}
}

// nudgeEvery is how often the controller is made to try a missing member again.
const nudgeEvery = 10 * time.Second

// NextNudge returns when to make the controller look again, if a held StatefulSet lacks a member for no reason that
// shows. Each refusal in a hold doubles the controller's pause, up to a quarter of an hour, so a creation that the
// operator was not there for would not be repeated for that long.
func (w *Workload) NextNudge() (at time.Time, needed bool) {
	waits := slices.ContainsFunc(w.pods, func(pod *corev1.Pod) bool { return !isReady(pod) })
	last, _ := time.Parse(time.RFC3339, w.Annotations[v1.NudgedAnnotation]) // There may have been none.
	return last.Add(nudgeEvery), hook.NameOf(w) != "" && w.held() && w.serving() != nil && len(w.pods) < int(w.replicas()) && !waits
}
