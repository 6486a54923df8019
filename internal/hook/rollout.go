package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/podrun"
)

// RunKind is that of a HookRun.
var RunKind = v1.GroupVersion.WithKind("HookRun")

// Workload is what is rolled out. A revision is the object that keeps one of its templates, such as a ReplicaSet.
type Workload interface {
	metav1.Object
	Facts() Facts
	HasRevision(name string) bool
	// Available reports whether a revision has available pods.
	Available(name string) bool
	// Copy returns what it takes to make a revision again, or nil if that is in no danger of being removed.
	Copy(name string) *runtime.RawExtension
	// OwnerFor returns the revision with a template or, if there is none, the workload.
	OwnerFor(template string) (schema.GroupVersionKind, metav1.Object)
	// Previous returns the revision to go back to, and whether it is to keep running during a hold. If that has no
	// available pods, it is what the unfinished run would have gone back to, unless that is nil.
	Previous(unfinished *v1.HookRun) (name string, keep bool)
	// IsOld reports whether a pod is the workload's, and of another template.
	IsOld(pod *corev1.Pod) bool
}

// Facts say how the rollout of a workload's present template stands.
type Facts struct {
	Kind          schema.GroupVersionKind
	Template      string // The template's fingerprint.
	Base          string // The same without the annotations that only restart the pods.
	Name          string // Its revision's name, once there is one.
	Revision      string // That revision's number, once it has the highest. In a rollback that takes a moment.
	Served        bool   // It has been released at some time.
	BaseServed    bool   // Another revision with the same base has.
	InService     bool   // It is released now, or needs no release.
	ScaledUp      bool   // It is to have pods.
	Complete      bool   // It is released, and kubectl rollout status would return.
	OldScaledDown bool   // No other revision has pods, but for those that are terminating.
	Withdrawn     bool   // Its revision is marked not to grow.
	Declared      bool   // A tool keeps it as a manifest has it, and would find a change of ours in its way.
	Recreates     bool   // The old pods stop before the new ones start.
	Paused        bool
	HistoryLimit  int32
}

// NameOf returns the RolloutHook that a workload has opted in to, or "".
func NameOf(workload metav1.Object) string {
	name, _, _ := strings.Cut(workload.GetAnnotations()[v1.HooksAnnotation], "@")
	return name
}

// VersionOf returns the version of it that a workload waits for, or "".
func VersionOf(workload metav1.Object) string {
	_, version, _ := strings.Cut(workload.GetAnnotations()[v1.HooksAnnotation], "@")
	return version
}

// Rollout is a workload with its runs, the newest first, and with what one reconcile has found out so far.
type Rollout struct {
	Workload Workload
	Runs     []*v1.HookRun
	Choice   Choice
	// EarlierPod names a hook pod that has to end before anything else may start.
	EarlierPod string
	// Turn is the attempt that has leave to start under the concurrency Serial, once that has been asked for.
	Turn v1.HookTurn
	// Stuck is how the new pods fare, once that has been asked.
	Stuck *Stuck
	// Random is a text that nobody could have known before this reconcile.
	Random string
	Answer Answer
}

// NewRollout keeps those of the runs that are the workload's.
func NewRollout(workload Workload, runs []v1.HookRun) *Rollout {
	r := &Rollout{Workload: workload}
	for i := range runs {
		if IsRunOf(&runs[i], workload) {
			r.Runs = append(r.Runs, &runs[i])
		}
	}
	slices.SortFunc(r.Runs, func(a, b *v1.HookRun) int { return cmp.Compare(b.Spec.Sequence, a.Spec.Sequence) })
	return r
}

// IsRunOf tells a workload's runs from those of an earlier one with its name.
func IsRunOf(run *v1.HookRun, workload metav1.Object) bool {
	number, named := strings.CutPrefix(run.Name, stemOf(workload))
	return named && strings.TrimLeft(number, "0") == strconv.FormatInt(run.Spec.Sequence, 10)
}

func stemOf(workload metav1.Object) string {
	return podrun.Stem(workload.GetName(), workload.GetUID(), 46) + "-"
}

// A name that follows from the sequence keeps one rollout from getting two runs. Zeros make the names sort in order,
// unless an earlier one has none.
func (r *Rollout) runName(sequence int64) string {
	const width = 4
	if slices.ContainsFunc(r.Runs, func(run *v1.HookRun) bool { return len(run.Name) < len(stemOf(r.Workload))+width }) {
		return stemOf(r.Workload) + strconv.FormatInt(sequence, 10)
	}
	return fmt.Sprintf("%s%0*d", stemOf(r.Workload), width, sequence)
}

func (r *Rollout) first(fits func(*v1.HookRun) bool) *v1.HookRun {
	if at := slices.IndexFunc(r.Runs, fits); at >= 0 {
		return r.Runs[at]
	}
	return nil
}

// Latest returns the newest run, or nil.
func (r *Rollout) Latest() *v1.HookRun { return cmp.Or(r.Runs...) }

// Current returns the run for the workload's template, or nil. One that blocks its template does so whenever that is
// applied again.
func (r *Rollout) Current() *v1.HookRun {
	facts := r.Workload.Facts()
	// A new default in Kubernetes' API changes every fingerprint, and no revision's name.
	run := r.first(func(run *v1.HookRun) bool {
		// Nor does a restart make a template that is blocked into another.
		return run.Spec.Template == facts.Template || (facts.Name != "" && RevisionOf(run) == facts.Name) ||
			(run.Spec.Base != "" && run.Spec.Base == facts.Base && !facts.Served && r.stillBlocks(run))
	})
	if run == nil || (run.Status.Overtaken && !Blocks(run)) {
		return nil
	}
	return run
}

// stillBlocks leaves out a run that has been retried, or that a later one with the same base has overtaken.
func (r *Rollout) stillBlocks(run *v1.HookRun) bool {
	return Blocks(run) && run == r.first(func(other *v1.HookRun) bool { return other.Spec.Base == run.Spec.Base })
}

// restarted returns the run that is under way, if its template has changed only so as to restart the pods.
func (r *Rollout) restarted() *v1.HookRun {
	if run := r.Latest(); run != nil && !Ended(run) && run.Spec.Base != "" && run.Spec.Base == r.Workload.Facts().Base && r.Current() == nil {
		return run
	}
	return nil
}

// bypassed reports whether someone has released the template that a run holds.
func (r *Rollout) bypassed(run *v1.HookRun) bool {
	return run != nil && Blocks(run) && !r.wasReleased(run) && run == r.Current() && r.Workload.Facts().ScaledUp
}

// NeedsNoRun reports whether the template is in service, or is being brought back after a rollout that came to nothing.
func (r *Rollout) NeedsNoRun() bool {
	facts, latest := r.Workload.Facts(), r.Latest()
	return facts.InService || (facts.Served && latest != nil && latest.Spec.Previous == facts.Name && (!latest.Status.Released || Blocks(latest)))
}

// Choice is the run that the workload's template gets. The zero value holds the template, with none.
type Choice struct {
	Run    *v1.HookRun
	Create bool // It needs a new one, which retries Run unless that is nil.
	Move   bool // Run is to be given the template's fingerprint first, as after a restart.
	Free   bool // It may be rolled out with none.
}

// Choose says which run the workload's template gets.
func (r *Rollout) Choose() Choice {
	switch facts, run := r.Workload.Facts(), r.Current(); {
	case NameOf(r.Workload) == "":
		return Choice{}
	case run != nil && !r.bypassed(run):
		retried := Ended(run) && run.Status.Phase != v1.HookSucceeded && (Requested(Retry, r.Workload, run) || runsAgain(run))
		return Choice{Run: run, Create: retried, Move: !retried && run.Spec.Template != facts.Template}
	case r.restarted() != nil && !facts.Served:
		return Choice{Run: r.restarted(), Move: true}
	case facts.Served && facts.Revision == "": // Until then a rollback looks like a revision that is in service.
		return Choice{}
	case r.NeedsNoRun():
		return Choice{Free: true}
	default:
		return Choice{Create: !facts.Paused}
	}
}

// NewRun returns a run for the workload's template. It retries another, unless that is nil.
func (r *Rollout) NewRun(retryOf *v1.HookRun) *v1.HookRun {
	w, facts, latest := r.Workload, r.Workload.Facts(), r.Latest()
	spec := v1.HookRunSpec{Deployment: w.GetName(), Sequence: 1, Template: facts.Template, Base: facts.Base, Rollback: facts.Served}
	if facts.Kind == workload.StatefulSet {
		spec.Deployment, spec.StatefulSet = "", w.GetName()
	}
	var unfinished *v1.HookRun
	if latest != nil {
		spec.Sequence = latest.Spec.Sequence + 1
		if !cameUp(latest) {
			unfinished = latest
		}
	}
	spec.Previous, spec.KeepPrevious = w.Previous(unfinished)
	spec.PreviousAvailable = w.Available(spec.Previous) || (unfinished != nil && unfinished.Spec.Previous == spec.Previous && unfinished.Spec.PreviousAvailable)
	// Helm leaves the annotation of a restart in place, so after one it goes back to a template that was never there.
	if facts.BaseServed && latest != nil && latest.Spec.Base != "" && latest.Spec.Base != facts.Base {
		spec.Rollback = true
	}
	spec.PreviousSet = w.Copy(spec.Previous)
	// With nothing before it, or under a new name, there are no last release's steps to be mistaken for this one's.
	renamed := latest != nil && latest.Status.Hook != "" && latest.Status.Hook != NameOf(w)
	spec.Settles = VersionOf(w) == "" && (spec.Previous != "" || latest != nil) && !renamed
	if retryOf != nil {
		spec.RetryOf, spec.Rollback, spec.StepChanged = retryOf.Name, retryOf.Spec.Rollback, runsAgain(retryOf)
		spec.Settles = spec.Settles && retryOf.Status.Overtaken
	}
	return &v1.HookRun{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.GetNamespace(), Name: r.runName(spec.Sequence),
		Labels:          labels.Merge(r.Subject().Labels(), labels.Set{v1.NewestLabel: "true"}),
		OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(w.OwnerFor(""))},
	}}
}

func cameUp(run *v1.HookRun) bool {
	inPost := slices.ContainsFunc(run.Status.Steps, func(step v1.StepRun) bool { return step.Stage == v1.HookPost && len(step.Tries) > 0 })
	return run.Status.Phase == v1.HookSucceeded || (inPost && run.Status.Root == nil)
}
