// Package statefulset is all that hooks know about StatefulSets and ControllerRevisions. It is pure.
//
// A rollout is held at the pods, so the spec stays as it was deployed and every tool sees a rollout that is not done.
// One annotation names the revision that serves. While the template is another, a webhook refuses the controller's
// deletions, and turns each pod that it creates into one of that revision. A revert points the annotation back.
package statefulset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// withdrawn is the value of v1.ReleasedLabel on a revision whose rollout was released and then given up.
const withdrawn = "withdrawn"

// A revision is a ControllerRevision with its template and its pods.
type revision struct {
	*appsv1.ControllerRevision
	template    corev1.PodTemplateSpec
	fingerprint string
	pods, ready int
	// stored is false for one that revisionHistoryLimit has removed, and that a run has a copy of.
	stored bool
}

func (r *revision) withdrawn() bool { return r.Labels[v1.ReleasedLabel] == withdrawn }

// served reports whether it was ever released, and not withdrawn. The controller gives a revision the annotations that
// the StatefulSet has then, so one without ours is from before the opt-in.
func (r *revision) served() bool {
	return !r.withdrawn() && (metav1.HasLabel(r.ObjectMeta, v1.ReleasedLabel) || r.pods > 0 || hook.NameOf(r) == "")
}

// Workload is a StatefulSet with its revisions and its pods, as a hook.Workload.
type Workload struct {
	*appsv1.StatefulSet
	// revisions has the oldest first, and target is the one for the template, or nil.
	revisions []*revision
	target    *revision
	pods      []*corev1.Pod
}

// New keeps those of the revisions and pods that are the StatefulSet's.
func New(set *appsv1.StatefulSet, revisions []appsv1.ControllerRevision, pods []corev1.Pod, runs []v1.HookRun) *Workload {
	w := &Workload{StatefulSet: set}
	for i := range pods {
		if metav1.IsControlledBy(&pods[i], set) {
			w.pods = append(w.pods, &pods[i])
		}
	}
	for i := range revisions {
		if metav1.IsControlledBy(&revisions[i], set) {
			w.add(&revisions[i], true)
		}
	}
	for i := range runs {
		run, copied := &runs[i], &appsv1.ControllerRevision{}
		if hook.IsRunOf(run, set) && run.Spec.PreviousSet != nil && !w.HasRevision(run.Spec.Previous) && json.Unmarshal(run.Spec.PreviousSet.Raw, copied) == nil {
			w.add(copied, false)
		}
	}
	slices.SortFunc(w.revisions, func(a, b *revision) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Name, b.Name))
	})
	w.target = w.withTemplate(hook.Fingerprint(&set.Spec.Template))
	// The controller knows best, where a new default in Kubernetes' API has set the two templates apart.
	if set.Status.ObservedGeneration >= set.Generation {
		w.target = cmp.Or(w.named(set.Status.UpdateRevision), w.target)
	}
	return w
}

func (w *Workload) add(stored *appsv1.ControllerRevision, exists bool) {
	r := &revision{ControllerRevision: stored, template: *workload.TemplateIn(stored), stored: exists}
	r.fingerprint = hook.Fingerprint(&r.template)
	for _, pod := range w.pods {
		if revisionOf(pod) == r.Name && pod.DeletionTimestamp == nil {
			r.pods++
			if isReady(pod) {
				r.ready++
			}
		}
	}
	w.revisions = append(w.revisions, r)
}

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && kubepod.Slim(pod).Health.Ready
}

// newest returns the last revision that fits, or nil.
func (w *Workload) newest(fits func(*revision) bool) *revision {
	for _, r := range slices.Backward(w.revisions) {
		if fits(r) {
			return r
		}
	}
	return nil
}

func (w *Workload) named(name string) *revision {
	return w.newest(func(r *revision) bool { return r.Name == name })
}

func (w *Workload) withTemplate(fingerprint string) *revision {
	return w.newest(func(r *revision) bool { return r.stored && r.fingerprint == fingerprint })
}

func (w *Workload) replicas() int32 { return ptr.Deref(w.Spec.Replicas, 1) }

// Facts implements hook.Workload.
func (w *Workload) Facts() hook.Facts {
	f := hook.Facts{
		Kind: workload.StatefulSet, Template: hook.Fingerprint(&w.Spec.Template), Base: hook.Base(&w.Spec.Template),
		Declared: hook.Declared(w.ObjectMeta), HistoryLimit: ptr.Deref(w.Spec.RevisionHistoryLimit, 10),
		OldScaledDown: !slices.ContainsFunc(w.pods, func(pod *corev1.Pod) bool { return w.IsOld(pod) && pod.DeletionTimestamp == nil }),
	}
	f.BaseServed = w.newest(func(r *revision) bool { return r != w.target && r.served() && hook.Base(&r.template) == f.Base }) != nil
	target, status := w.target, &w.Status
	if target == nil {
		return f
	}
	if target == w.revisions[len(w.revisions)-1] {
		f.Revision = strconv.FormatInt(target.Revision, 10)
	}
	f.Name, f.ScaledUp, f.Served, f.Withdrawn = target.Name, target.pods > 0, target.served(), target.withdrawn()
	f.InService = f.Served && (w.serving() == target || f.ScaledUp)
	f.Complete = !w.held() && f.OldScaledDown && status.ObservedGeneration >= w.Generation &&
		status.Replicas == w.replicas() && status.UpdatedReplicas == w.replicas() && status.AvailableReplicas == w.replicas()
	return f
}

// HasRevision implements hook.Workload.
func (w *Workload) HasRevision(name string) bool { return w.named(name) != nil }

// Available implements hook.Workload.
func (w *Workload) Available(name string) bool { return w.HasRevision(name) && w.named(name).ready > 0 }

// OwnerFor implements hook.Workload.
func (w *Workload) OwnerFor(template string) (schema.GroupVersionKind, metav1.Object) {
	if r := w.withTemplate(template); r != nil {
		return appsv1.SchemeGroupVersion.WithKind("ControllerRevision"), r
	}
	return workload.StatefulSet, w.StatefulSet
}

// IsOld implements hook.Workload.
func (w *Workload) IsOld(pod *corev1.Pod) bool {
	return metav1.IsControlledBy(pod, w) && (w.target == nil || revisionOf(pod) != w.target.Name)
}

// previous returns the revision with the most ready pods or, with none, the last that served. It may be nil.
func (w *Workload) previous() (best *revision) {
	for _, r := range w.revisions {
		if r != w.target && r.served() && (best == nil || cmp.Or(cmp.Compare(r.ready, best.ready), cmp.Compare(r.pods, best.pods), cmp.Compare(lastServed(r), lastServed(best))) >= 0) {
			best = r
		}
	}
	return best
}

// lastServed is not the number of a revision whose rollback was held.
func lastServed(r *revision) int64 {
	if number, err := strconv.ParseInt(r.Labels[v1.ReleasedLabel], 10, 64); err == nil {
		return number
	}
	return r.Revision
}

// Previous implements hook.Workload. A member that is missing during a hold is always made again, so it is always kept.
func (w *Workload) Previous(unfinished *v1.HookRun) (name string, keep bool) {
	best := w.previous()
	if best == nil {
		return "", false
	}
	// A rollout that never came up has nothing to go back to, but what it would have gone back to itself.
	if unfinished != nil && best.ready == 0 && w.HasRevision(unfinished.Spec.Previous) && w.named(unfinished.Spec.Previous) != w.target {
		return unfinished.Spec.Previous, true
	}
	return best.Name, true
}

// Copy implements hook.Workload. Of the revisions that have no pods, the controller keeps those with the highest numbers.
func (w *Workload) Copy(name string) *runtime.RawExtension {
	r := w.named(name)
	// The new one may be among those after it, which errs on the safe side.
	if r == nil || (r.stored && len(w.revisions)-1-slices.Index(w.revisions, r) < int(w.Facts().HistoryLimit)) {
		return nil
	}
	encoded, _ := json.Marshal(&appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: r.Name}, Data: r.Data, Revision: r.Revision}) // It came from JSON.
	return &runtime.RawExtension{Raw: encoded}
}

// Object returns the StatefulSet.
func (w *Workload) Object() scheme.Object { return w.StatefulSet }

// Selector returns that of its pods.
func (w *Workload) Selector() *metav1.LabelSelector { return w.Spec.Selector }

// Restore returns a copy of the StatefulSet, with the template of the named revision if there is one.
func (w *Workload) Restore(name string) scheme.Object {
	set := w.DeepCopy()
	if r := w.named(name); r != nil {
		r.template.DeepCopyInto(&set.Spec.Template)
	}
	return set
}

// Specs returns those of the pods before and after a run's rollout. The first is nil if it is not known.
func (w *Workload) Specs(run *v1.HookRun) (before, after *corev1.PodSpec) {
	if r := w.named(run.Spec.Previous); r != nil {
		before = &r.template.Spec
	}
	return before, &w.Spec.Template.Spec
}
