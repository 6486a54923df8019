package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// repairPatience is how long a stage waits for repair to restart the next of its workloads. Some it never can.
const repairPatience = 10 * time.Minute

// proof is how far a stage has shown that the content is good.
type proof struct {
	passed bool
	// reason and waitsFor are set unless it has passed.
	reason, waitsFor string
}

func waiting(format string, workloads []*Workload) proof {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = w.String()
	}
	return proof{reason: v1.ReasonWaitingForPods, waitsFor: fmt.Sprintf(format, text.Some(names, 3))}
}

// proof passes a stage once a workload that it added has been healthy with the content for the soak, and so has each
// other that got the content meanwhile. Those that deploy later do not count, or a large fleet would never pass.
func (m *machine) proof() proof {
	stage := where(m.Fleet.In(m.State.Share), func(w *Workload) bool { return !m.excused(w) })
	added := where(stage, func(w *Workload) bool { return w.Rank.After(m.State.Share.First) >= m.State.Share.Earlier })
	if !slices.ContainsFunc(added, (*Workload).lasts) {
		added = stage
	}
	var first time.Time
	for _, w := range added {
		first = earlier(first, m.healthySince(w))
	}
	exposed := where(stage, func(w *Workload) bool {
		return w.lasts() && slices.ContainsFunc(w.New, func(pod *kubepod.Pod) bool {
			return pod.Active() && !isRun(pod) && (first.IsZero() || m.byRepair(pod) || !pod.CreationTimestamp.After(first.Add(m.preset.Soak())))
		})
	})
	if unwell := where(exposed, func(w *Workload) bool { return m.healthySince(w).IsZero() || w.crashes() }); len(unwell) > 0 {
		if doubt := m.Doubts[unwell[0].Rank]; doubt.Why != "" {
			failing := waiting("the failing pods of %s", unwell[:1])
			failing.waitsFor += ". They do not halt the rollout, since " + doubt.Why
			return failing
		}
		return waiting("the new pods of %s to be healthy", unwell)
	}
	if due := m.dueForRepair(stage); len(due) > 0 {
		return waiting("repair to restart %s; it rolls out only a few of the cluster's workloads at once", due)
	}
	if first.IsZero() {
		return m.withoutPods(added)
	}
	last := first
	for _, w := range exposed {
		last = later(last, m.healthySince(w))
	}
	end := last.Add(m.preset.Soak())
	m.RequeueAt(end)
	return proof{passed: !end.After(m.Now), reason: v1.ReasonSoaking, waitsFor: "its pods to stay healthy until " + end.UTC().Format(time.RFC3339)}
}

func (m *machine) withoutPods(added []*Workload) proof {
	switch {
	case len(added) > 0:
		return waiting("a pod with the new content. Promote the preset, or restart one of these: %s", added)
	case len(m.Fleet.In(m.State.Share)) > 0:
		return waiting("a workload that is well, since these fail for reasons of their own: %s", m.Fleet.In(m.State.Share))
	}
	return proof{reason: v1.ReasonWaitingForPods, waitsFor: "a pod with the new content. No workload of the stage has pods"}
}

// excused workloads prove nothing, and are not waited for.
func (m *machine) excused(w *Workload) bool {
	return m.Doubts[w.Rank].Unrelated || (FailedBefore(&m.State, w) && (m.healthySince(w).IsZero() || w.crashes()))
}

// healthySince is zero unless a pod with the new content is well. The pod of a Job that has succeeded is.
func (m *machine) healthySince(w *Workload) (since time.Time) {
	for _, pod := range w.New {
		switch {
		case isRun(pod):
		case pod.Phase == corev1.PodSucceeded:
			since = earlier(since, pod.CreationTimestamp.Time)
		case pod.Symptoms == nil:
			since = earlier(since, pod.UpSince())
		}
	}
	if since.IsZero() {
		return since
	}
	return later(since, m.State.StageStartTime.Time)
}

func (w *Workload) crashes() bool {
	return slices.ContainsFunc(w.Troubled(), func(pod *kubepod.Pod) bool { return pod.Active() && (pod.Health.Error != "" || pod.Health.Ready) })
}

// dueForRepair returns the workloads that repair has yet to roll out, for as long as it is getting on with them.
func (m *machine) dueForRepair(stage []*Workload) []*Workload {
	lacks := preset.Outdated
	if m.preset.LastGood().IsNothing() {
		lacks = preset.Missed
	}
	if !m.Repairs || m.preset.RepairPolicy(lacks) != v1.RepairAlways {
		return nil
	}
	progress := m.State.StageStartTime.Time
	for _, w := range stage {
		var restarted time.Time
		for _, pod := range w.New {
			if m.byRepair(pod) {
				restarted = earlier(restarted, pod.CreationTimestamp.Time)
			}
		}
		progress = later(progress, restarted)
	}
	if !progress.Add(repairPatience).After(m.Now) {
		return nil
	}
	m.RequeueAt(progress.Add(repairPatience))
	return where(stage, func(w *Workload) bool {
		rolls := slices.Contains([]string{workload.Deployment.Kind, workload.StatefulSet.Kind, workload.DaemonSet.Kind}, w.Ref.Kind)
		return rolls && len(w.New) == 0 && slices.ContainsFunc(w.Old, m.canGetIt)
	})
}

func (m *machine) canGetIt(pod *kubepod.Pod) bool {
	return len(preset.ReadConflicts(pod.Annotations).Of(m.preset.ID).Resolved(preset.Skipped)) == 0
}

func (m *machine) byRepair(pod *kubepod.Pod) bool {
	return preset.ParseStamp(pod.Annotations[v1.RolloutAnnotation]).Has(m.preset)
}

// isRun recognises the pod of a hook or a check, which says little about an app.
func isRun(pod *kubepod.Pod) bool { return pod.Labels[v1.RunLabel] != "" }

// earlier passes over a zero time.
func earlier(a, b time.Time) time.Time {
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return cmp.Or(a, b)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
