// Package deployment is all that hooks know about Deployments and ReplicaSets. It is pure.
//
// A rollout is held at its ReplicaSets, by a webhook that leaves replicas as it was. Two labels lift the hold. Each is
// bound to the ReplicaSet's revision, because a rollback gives an old ReplicaSet a new one. They are not annotations,
// because kubectl rollout undo copies those to the Deployment.
package deployment

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Workload is a Deployment with its ReplicaSets, the oldest first, as a hook.Workload.
type Workload struct {
	*appsv1.Deployment
	Sets []*appsv1.ReplicaSet
	// Target is the ReplicaSet for the Deployment's template, or nil.
	Target *appsv1.ReplicaSet
	// Ending means that pods of another revision than the one to go back to have not ended yet. It is set by whoever has
	// listed them, where AwaitsPods asks for that.
	Ending         bool
	template, base string
	baseServed     bool
	// byTemplate has the oldest for each fingerprint, as the Deployment controller would choose.
	byTemplate map[string]*appsv1.ReplicaSet
}

// New keeps those of the ReplicaSets that are the Deployment's.
func New(d *appsv1.Deployment, sets []appsv1.ReplicaSet) *Workload {
	w := &Workload{Deployment: d, template: hook.Fingerprint(&d.Spec.Template), base: hook.Base(&d.Spec.Template), byTemplate: map[string]*appsv1.ReplicaSet{}}
	for _, set := range slices.SortedFunc(slices.Values(sets), func(a, b appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}) {
		if metav1.IsControlledBy(&set, d) {
			w.Add(&set)
		}
	}
	return w
}

// Add takes a ReplicaSet that is newer than the others.
func (w *Workload) Add(set *appsv1.ReplicaSet) {
	template := hook.Fingerprint(&set.Spec.Template)
	w.byTemplate[template] = cmp.Or(w.byTemplate[template], set)
	w.baseServed = w.baseServed || (template != w.template && served(set) && hook.Base(&set.Spec.Template) == w.base)
	w.Sets, w.Target = append(w.Sets, set), w.byTemplate[w.template]
}

// Facts implements hook.Workload.
func (w *Workload) Facts() hook.Facts {
	f := hook.Facts{
		Kind: workload.Deployment, Template: w.template, Base: w.base, Declared: hook.Declared(w.ObjectMeta),
		Paused: w.Spec.Paused, HistoryLimit: ptr.Deref(w.Spec.RevisionHistoryLimit, 10),
		Recreates: w.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType,
		OldScaledDown: !w.anyOld(func(set *appsv1.ReplicaSet) bool {
			return scaledUp(set) || set.Status.Replicas > 0 || set.Status.ObservedGeneration < set.Generation
		}),
	}
	f.BaseServed = w.baseServed
	if w.Target == nil {
		return f
	}
	if !w.anyOld(func(set *appsv1.ReplicaSet) bool { return revisionNumber(set) > revisionNumber(w.Target) }) {
		f.Revision = Revision(w.Target)
	}
	// Without the label, it is from before the opt-in.
	released, marked := w.Target.Labels[v1.ReleasedLabel]
	f.Name, f.ScaledUp, f.Served = w.Target.Name, scaledUp(w.Target), served(w.Target)
	f.Withdrawn = released == Withdrawn
	f.InService = !f.Withdrawn && f.Served && (!marked || released == Revision(w.Target) || f.ScaledUp)
	f.Complete = f.Revision != "" && released == f.Revision && workload.RolledOut(w.Deployment, w.replicas())
	return f
}

func (w *Workload) replicas() int32 { return ptr.Deref(w.Spec.Replicas, 1) }

func (w *Workload) anyOld(fits func(*appsv1.ReplicaSet) bool) bool {
	return slices.ContainsFunc(w.Sets, func(set *appsv1.ReplicaSet) bool { return set != w.Target && fits(set) })
}

func (w *Workload) set(name string) *appsv1.ReplicaSet {
	if at := slices.IndexFunc(w.Sets, func(set *appsv1.ReplicaSet) bool { return set.Name == name }); at >= 0 {
		return w.Sets[at]
	}
	return nil
}

// HasRevision implements hook.Workload.
func (w *Workload) HasRevision(name string) bool { return w.set(name) != nil }

// Available implements hook.Workload.
func (w *Workload) Available(name string) bool {
	return w.HasRevision(name) && w.set(name).Status.AvailableReplicas > 0
}

// Object returns the Deployment.
func (w *Workload) Object() scheme.Object { return w.Deployment }

// Selector returns that of its pods.
func (w *Workload) Selector() *metav1.LabelSelector { return w.Spec.Selector }

// TemplateFor returns the template that a step's pod is built from.
func (w *Workload) TemplateFor(*v1.StepRun) *corev1.PodTemplateSpec { return &w.Spec.Template }

// Specs returns those of the pods before and after a run's rollout. The first is nil if it is not known.
func (w *Workload) Specs(run *v1.HookRun) (before, after *corev1.PodSpec) {
	set := w.set(run.Spec.Previous)
	if set == nil && (run.Spec.PreviousSet == nil || json.Unmarshal(run.Spec.PreviousSet.Raw, &set) != nil) {
		return nil, &w.Spec.Template.Spec
	}
	return &set.Spec.Template.Spec, &w.Spec.Template.Spec
}

// OwnerFor implements hook.Workload.
func (w *Workload) OwnerFor(template string) (schema.GroupVersionKind, metav1.Object) {
	if set := w.byTemplate[template]; set != nil {
		return workload.ReplicaSet, set
	}
	return workload.Deployment, w.Deployment
}

// IsOld goes by the owner's name too, because a pod's ReplicaSet may have been pruned already.
func (w *Workload) IsOld(pod *corev1.Pod) bool {
	parent := metav1.GetControllerOfNoCopy(pod)
	return parent != nil && (w.Target == nil || parent.UID != w.Target.UID) &&
		(parent.Name == w.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] || w.anyOld(func(set *appsv1.ReplicaSet) bool { return set.UID == parent.UID }))
}

// Previous returns the ReplicaSet with the most available pods or, with none, the last that served.
func (w *Workload) Previous(unfinished *v1.HookRun) (name string, keep bool) {
	candidates := slices.DeleteFunc(slices.Clone(w.Sets), func(set *appsv1.ReplicaSet) bool { return set == w.Target || !served(set) || withdrawn(set) })
	if len(candidates) == 0 {
		return "", false
	}
	best := slices.MaxFunc(candidates, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(cmp.Compare(a.Status.AvailableReplicas, b.Status.AvailableReplicas), cmp.Compare(Replicas(a), Replicas(b)), cmp.Compare(lastServed(a), lastServed(b)))
	})
	keep = scaledUp(best) || w.replicas() == 0
	// A rollout that never came up has nothing to go back to, but what it would have gone back to itself.
	if unfinished != nil && best.Status.AvailableReplicas == 0 && w.anyOld(func(set *appsv1.ReplicaSet) bool { return set.Name == unfinished.Spec.Previous }) {
		return unfinished.Spec.Previous, keep || unfinished.Spec.KeepPrevious
	}
	return best.Name, keep
}

// lastServed is not the revision of a ReplicaSet whose rollback was held.
func lastServed(set *appsv1.ReplicaSet) int {
	if number, err := strconv.Atoi(set.Labels[v1.ReleasedLabel]); err == nil {
		return number
	}
	return revisionNumber(set)
}

// Restore returns a copy of the Deployment, with the template of the named ReplicaSet if there is one, as after kubectl rollout undo.
func (w *Workload) Restore(name string) scheme.Object {
	d := w.DeepCopy()
	if set := w.set(name); set != nil {
		d.Spec.Template = *hook.Bare(&set.Spec.Template)
	}
	return d
}

// MissingTarget returns the new ReplicaSet, empty, or nil if it need not be created. Under Recreate the Deployment
// controller would do so only after pre, and until then kubectl rollout undo would go back one revision too far. It
// knows a ReplicaSet by its template alone. It also stops trying to create one after a long outage of the webhook.
func (w *Workload) MissingTarget() *appsv1.ReplicaSet {
	gaveUp := progressing(w.Deployment).Reason == reasonCreateFailed
	if w.Target != nil || (!gaveUp && (!w.Facts().Recreates || !w.anyOld(scaledUp))) {
		return nil
	}
	hash, template := rand.SafeEncodeString(w.template[:10]), w.Spec.Template.DeepCopy()
	selector := metav1.CloneSelectorAndAddLabel(w.Spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	metav1.SetMetaDataLabel(&template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.Namespace, Name: w.Name[:min(len(w.Name), 242)] + "-" + hash, Labels: labels.Merge(template.Labels, labels.Set{v1.ReleasedLabel: NeverReleased}),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w, workload.Deployment)},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(0)), MinReadySeconds: w.Spec.MinReadySeconds, Selector: selector, Template: *template},
	}
}
