package hook

import (
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Permit is how far a workload may go.
type Permit struct {
	StopOld, StartNew bool
	// Revive names a revision that is to be scaled up if none is: it was scaled to zero, or stopped for a mid hook.
	Revive string
	// Withdraw takes the pods of a rollout that was released and has been given up back to Revive, whatever the template.
	Withdraw bool
	// Copy makes Revive again, if it has been removed.
	Copy *runtime.RawExtension
	// Overtaken names the revisions whose rollout was released, and never came up before another template came.
	Overtaken []string
}

// Permit goes by the chosen run, whose status must have been stored.
func (r *Rollout) Permit() (p Permit) {
	run, idle := r.Choice.Run, r.EarlierPod == ""
	p.Overtaken = r.lastRuns(func(last *v1.HookRun) bool { return last.Status.Phase == v1.HookSuperseded && !cameUp(last) })
	if run == nil {
		p.StopOld, p.StartNew = r.Choice.Free && idle, r.Choice.Free && idle
		return p
	}
	if !Blocks(run) && StateOf(run) != AwaitingHook {
		p.StartNew = run.Status.Released && Stage(run) == v1.HookPost
		p.StopOld = p.StartNew || (Stage(run) == v1.HookMid && run.Status.Phase == v1.HookMid)
	}
	if !p.StopOld && idle && (run.Spec.KeepPrevious || Blocks(run)) {
		p.Revive, p.Copy = run.Spec.Previous, run.Spec.PreviousSet
		p.Withdraw = Blocks(run) && r.wasReleased(run) && r.canGoBack(run)
	}
	return p
}

// wasReleased also covers a retry that failed before the pods of its earlier run were all withdrawn.
func (r *Rollout) wasReleased(run *v1.HookRun) bool {
	return run.Status.Released || r.Workload.Facts().Withdrawn
}

func (r *Rollout) canGoBack(run *v1.HookRun) bool {
	return r.Workload.HasRevision(run.Spec.Previous) || run.Spec.PreviousSet != nil
}

// GivenUp names the revisions whose last rollout was released, and then reverted or aborted.
func (r *Rollout) GivenUp() []string { return r.lastRuns(Blocks) }

// lastRuns names the revisions whose last run was released, and fits.
func (r *Rollout) lastRuns(fits func(*v1.HookRun) bool) (names []string) {
	for _, run := range r.Runs {
		last := r.first(func(other *v1.HookRun) bool { return RevisionOf(other) == RevisionOf(run) })
		if run == last && fits(run) && run.Status.Released {
			names = append(names, RevisionOf(run))
		}
	}
	return names
}
