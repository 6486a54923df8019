package hook

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/podrun"
)

// RunKind is that of a HookRun.
var RunKind = v1.GroupVersion.WithKind("HookRun")

// Workload is what is rolled out. A revision is the object that keeps one of its templates, such as a ReplicaSet.
type Workload interface {
	metav1.Object
	Facts() Facts
	HasRevision(name string) bool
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
	Template      string // The template's fingerprint.
	Name          string // Its revision's name, once there is one.
	Revision      string // That revision's number, once it has the highest. In a rollback that takes a moment.
	Served        bool   // It has been released at some time.
	InService     bool   // It is released now, or needs no release.
	ScaledUp      bool   // It is to have pods.
	Complete      bool   // It is released, and kubectl rollout status would return.
	OldScaledDown bool   // No other revision has pods, but for those that are terminating.
	Recreates     bool   // The old pods stop before the new ones start.
	Paused        bool
	HistoryLimit  int32
}

// NameOf returns the RolloutHook that a workload has opted in to, or "".
func NameOf(workload metav1.Object) string { return workload.GetAnnotations()[v1.HooksAnnotation] }

// Rollout is a workload with its runs, the newest first, and with what one reconcile has found out so far.
type Rollout struct {
	Workload Workload
	Runs     []*v1.HookRun
	Choice   Choice
	// EarlierPod names a hook pod that has to end before anything else may start.
	EarlierPod string
	Answer     Answer
}

// NewRollout keeps those of the runs that are the workload's.
func NewRollout(workload Workload, runs []v1.HookRun) *Rollout {
	r := &Rollout{Workload: workload}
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
	return podrun.Stem(r.Workload.GetName(), r.Workload.GetUID(), 46) + "-" + strconv.FormatInt(sequence, 10)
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
	template := r.Workload.Facts().Template
	run := r.first(func(run *v1.HookRun) bool { return run.Spec.Template == template })
	if run == nil || (run.Status.Overtaken && !Blocks(run)) {
		return nil
	}
	return run
}

// bypassed reports whether someone has released the template that a run holds.
func (r *Rollout) bypassed(run *v1.HookRun) bool {
	return run != nil && Blocks(run) && !run.Status.Released && run == r.Current() && r.Workload.Facts().ScaledUp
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
	Free   bool // It may be rolled out with none.
}

// Choose says which run the workload's template gets.
func (r *Rollout) Choose() Choice {
	switch facts, run := r.Workload.Facts(), r.Current(); {
	case NameOf(r.Workload) == "":
		return Choice{}
	case run != nil && !r.bypassed(run):
		return Choice{Run: run, Create: Ended(run) && run.Status.Phase != v1.HookSucceeded && Requested(Retry, r.Workload, run)}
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
	spec := v1.HookRunSpec{Deployment: w.GetName(), Sequence: 1, Template: facts.Template, Rollback: facts.Served}
	var unfinished *v1.HookRun
	if latest != nil {
		spec.Sequence = latest.Spec.Sequence + 1
		if !cameUp(latest) {
			unfinished = latest
		}
	}
	spec.Previous, spec.KeepPrevious = w.Previous(unfinished)
	if retryOf != nil {
		spec.RetryOf, spec.Rollback = retryOf.Name, retryOf.Spec.Rollback
	}
	return &v1.HookRun{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.GetNamespace(), Name: r.runName(spec.Sequence), Labels: map[string]string{v1.DeploymentLabel: podrun.LabelValue(w.GetName())},
		OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(w.OwnerFor(spec.Template))},
	}}
}

func cameUp(run *v1.HookRun) bool {
	return run.Status.Phase == v1.HookSucceeded || slices.ContainsFunc(run.Status.Steps, func(step v1.StepRun) bool { return step.Stage == v1.HookPost && len(step.Tries) > 0 })
}

// Permit is how far a workload may go.
type Permit struct {
	StopOld, StartNew bool
	// Revive names a revision that is to be scaled up if none is: it was scaled to zero, or stopped for a mid hook.
	Revive string
}

// Permit goes by the chosen run, whose status must have been stored.
func (r *Rollout) Permit() (p Permit) {
	run, idle := r.Choice.Run, r.EarlierPod == ""
	if run == nil {
		return Permit{StopOld: r.Choice.Free && idle, StartNew: r.Choice.Free && idle}
	}
	if !Blocks(run) && StateOf(run) != AwaitingHook {
		p.StartNew = run.Status.Released && Stage(run) == v1.HookPost
		p.StopOld = p.StartNew || (Stage(run) == v1.HookMid && run.Status.Phase == v1.HookMid)
	}
	if !p.StopOld && idle && (run.Spec.KeepPrevious || Blocks(run)) {
		p.Revive = run.Spec.Previous
	}
	return p
}
