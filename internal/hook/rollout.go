package hook

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/podrun"
)

// RunKind is that of a HookRun.
var RunKind = v1.GroupVersion.WithKind("HookRun")

// Rollout is a Deployment with its ReplicaSets and its runs.
type Rollout struct {
	Deployment *appsv1.Deployment
	// Sets are the oldest first, and Runs the newest.
	Sets []*appsv1.ReplicaSet
	Runs []*v1.HookRun
	// Template is the fingerprint of the Deployment's, and Target the ReplicaSet for it, or nil.
	Template string
	Target   *appsv1.ReplicaSet
}

// NewRollout keeps those of the ReplicaSets and runs that are the Deployment's.
func NewRollout(deployment *appsv1.Deployment, sets []appsv1.ReplicaSet, runs []v1.HookRun) *Rollout {
	r := &Rollout{Deployment: deployment, Template: Fingerprint(&deployment.Spec.Template)}
	for i := range sets {
		if metav1.IsControlledBy(&sets[i], deployment) {
			r.Sets = append(r.Sets, &sets[i])
		}
	}
	slices.SortFunc(r.Sets, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	r.Target = r.SetFor(r.Template)
	for i := range runs {
		if runs[i].Name == r.runName(runs[i].Spec.Sequence) {
			r.Runs = append(r.Runs, &runs[i])
		}
	}
	slices.SortFunc(r.Runs, func(a, b *v1.HookRun) int { return cmp.Compare(b.Spec.Sequence, a.Spec.Sequence) })
	return r
}

// A name that follows from the sequence keeps one rollout from getting two runs.
func (r *Rollout) runName(sequence int64) string {
	return podrun.Stem(r.Deployment.Name, r.Deployment.UID, 46) + "-" + strconv.FormatInt(sequence, 10)
}

func first[T any](items []*T, fits func(*T) bool) *T {
	if at := slices.IndexFunc(items, fits); at >= 0 {
		return items[at]
	}
	return nil
}

// SetFor returns the ReplicaSet with a template, or nil.
func (r *Rollout) SetFor(fingerprint string) *appsv1.ReplicaSet {
	return first(r.Sets, func(set *appsv1.ReplicaSet) bool { return Fingerprint(&set.Spec.Template) == fingerprint })
}

// Set returns the ReplicaSet with a name, or nil.
func (r *Rollout) Set(name string) *appsv1.ReplicaSet {
	return first(r.Sets, func(set *appsv1.ReplicaSet) bool { return set.Name == name })
}

// Latest returns the newest run, or nil.
func (r *Rollout) Latest() *v1.HookRun {
	if len(r.Runs) == 0 {
		return nil
	}
	return r.Runs[0]
}

// Current returns the run for the Deployment's template, or nil. One that blocks its template does so whenever that is
// applied again.
func (r *Rollout) Current() *v1.HookRun {
	run := first(r.Runs, func(run *v1.HookRun) bool { return run.Spec.Template == r.Template })
	if run == nil || (run.Status.Overtaken && !Blocks(run)) {
		return nil
	}
	return run
}

// Numbered reports whether the Deployment controller has given the target its revision, as it does first in a rollback.
func (r *Rollout) Numbered() bool {
	return r.Target != nil && Revision(r.Target) != "" &&
		!slices.ContainsFunc(r.Sets, func(set *appsv1.ReplicaSet) bool { return revisionNumber(set) > revisionNumber(r.Target) })
}

// HasServed reports whether the template was ever released.
func (r *Rollout) HasServed() bool {
	return r.Target != nil && (r.Target.Labels[v1.ReleasedLabel] != NeverReleased || Replicas(r.Target) > 0)
}

// NeedsNoRun reports whether the template is in service, or is being brought back after a rollout that came to nothing.
func (r *Rollout) NeedsNoRun() bool {
	if !r.HasServed() {
		return false
	}
	// Without the label, it is from before the opt-in.
	if released, marked := r.Target.Labels[v1.ReleasedLabel]; !marked || released == Revision(r.Target) || Replicas(r.Target) > 0 {
		return true
	}
	latest := r.Latest()
	return latest != nil && latest.Spec.Previous == r.Target.Name && (!latest.Status.Released || Blocks(latest))
}

// OthersUp reports whether any ReplicaSet but the target is to have pods.
func (r *Rollout) OthersUp() bool {
	return slices.ContainsFunc(r.Sets, func(set *appsv1.ReplicaSet) bool { return set != r.Target && Replicas(set) > 0 })
}

// Recreates reports whether the old pods stop before the new ones start.
func (r *Rollout) Recreates() bool {
	return r.Deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}

// Complete is what kubectl rollout status waits for.
func (r *Rollout) Complete() bool {
	return workload.RolledOut(r.Deployment, ptr.Deref(r.Deployment.Spec.Replicas, 1))
}

// NewRun returns a run for the Deployment's template. It retries another, unless that is nil.
func (r *Rollout) NewRun(retryOf *v1.HookRun) *v1.HookRun {
	spec := v1.HookRunSpec{Deployment: r.Deployment.Name, Sequence: 1, Template: r.Template, Rollback: r.HasServed()}
	latest := r.Latest()
	if latest != nil {
		spec.Sequence = latest.Spec.Sequence + 1
	}
	if previous := r.previous(); previous != nil {
		spec.Previous, spec.KeepPrevious = previous.Name, Replicas(previous) > 0 || ptr.Deref(r.Deployment.Spec.Replicas, 1) == 0
		// A rollout that never came up has nothing to go back to, but what it would have gone back to itself.
		if latest != nil && previous.Status.AvailableReplicas == 0 && !cameUp(latest) {
			if earlier := r.Set(latest.Spec.Previous); earlier != nil && earlier != r.Target {
				spec.Previous, spec.KeepPrevious = earlier.Name, spec.KeepPrevious || latest.Spec.KeepPrevious
			}
		}
	}
	if retryOf != nil {
		spec.RetryOf, spec.Rollback = retryOf.Name, retryOf.Spec.Rollback
	}
	run := &v1.HookRun{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: r.Deployment.Namespace, Name: r.runName(spec.Sequence), Labels: map[string]string{v1.DeploymentLabel: podrun.LabelValue(r.Deployment.Name)},
	}}
	run.OwnerReferences = r.OwnerOf(run)
	return run
}

func cameUp(run *v1.HookRun) bool {
	return run.Status.Phase == v1.HookSucceeded || slices.ContainsFunc(run.Status.Steps, func(step v1.StepRun) bool { return step.Stage == v1.HookPost && len(step.Tries) > 0 })
}

// previous returns the ReplicaSet with the most available pods or, with none, the last that served.
func (r *Rollout) previous() *appsv1.ReplicaSet {
	served := slices.DeleteFunc(slices.Clone(r.Sets), func(set *appsv1.ReplicaSet) bool {
		return set == r.Target || (set.Labels[v1.ReleasedLabel] == NeverReleased && Replicas(set) == 0)
	})
	if len(served) == 0 {
		return nil
	}
	return slices.MaxFunc(served, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(cmp.Compare(a.Status.AvailableReplicas, b.Status.AvailableReplicas), cmp.Compare(Replicas(a), Replicas(b)), cmp.Compare(lastServed(a), lastServed(b)))
	})
}

// lastServed is not the revision of a ReplicaSet whose rollback was held.
func lastServed(set *appsv1.ReplicaSet) int {
	if number, err := strconv.Atoi(set.Labels[v1.ReleasedLabel]); err == nil {
		return number
	}
	return revisionNumber(set)
}

// OwnerOf returns the references that a run is to have: to its ReplicaSet, or to the Deployment while there is none.
func (r *Rollout) OwnerOf(run *v1.HookRun) []metav1.OwnerReference {
	if set := r.SetFor(run.Spec.Template); set != nil {
		return []metav1.OwnerReference{owner.ControllerRef(workload.ReplicaSet, set)}
	}
	return []metav1.OwnerReference{owner.ControllerRef(workload.Deployment, r.Deployment)}
}

// Restore gives the Deployment the template that was serving before a run. It reports whether that still exists.
func (r *Rollout) Restore(run *v1.HookRun) bool { return r.Adopt(r.Set(run.Spec.Previous)) }

// Adopt gives the Deployment the template of a ReplicaSet, unless that is nil.
func (r *Rollout) Adopt(set *appsv1.ReplicaSet) bool {
	if set != nil {
		r.Deployment.Spec.Template = *Bare(&set.Spec.Template)
	}
	return set != nil
}
