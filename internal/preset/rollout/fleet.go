// Package rollout decides how far a preset's changed content has come. It is pure.
//
// A Fleet is the preset's pods by workload. Widen chooses the workloads of a stage, and Next moves the rollout on, or
// halts it. Admission only reads the result, in preset.Staged.
package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// Workload is one whose pods the preset selects.
type Workload struct {
	Ref  corev1.ObjectReference
	Rank preset.Rank
	// New has the pods with the new content, finished ones too. Old has the active ones without it.
	Old, New []*kubepod.Pod
}

func (w *Workload) String() string { return w.Ref.Kind + "/" + w.Ref.Name + " in " + w.Ref.Namespace }

// lasts is false for what may never have another pod. Those take part in a stage, and do not count towards its share.
func (w *Workload) lasts() bool {
	return !slices.Contains([]string{"Pod", workload.Job.Kind, "SyntheticCheck"}, w.Ref.Kind)
}

// failsAnyway goes by the pods that do not have the new content.
func (w *Workload) failsAnyway() bool {
	return len(w.Old) > 0 && (!w.Serves() || slices.ContainsFunc(w.Old, func(pod *kubepod.Pod) bool { return pod.Health.Error != "" }))
}

// loops reports whether a pod without the new content is only between two crashes. Without probes it is ready then.
func (w *Workload) loops(now time.Time) bool {
	return slices.ContainsFunc(w.Old, func(pod *kubepod.Pod) bool {
		return pod.Health.Ready && pod.Symptoms != nil && now.Sub(pod.UpSince()) < time.Minute
	})
}

// Serves reports whether a pod without the new content is ready.
func (w *Workload) Serves() bool {
	return slices.ContainsFunc(w.Old, func(pod *kubepod.Pod) bool { return pod.Health.Ready })
}

// Troubled returns the pods with the new content that are not well.
func (w *Workload) Troubled() []*kubepod.Pod {
	return slices.DeleteFunc(slices.Clone(w.New), func(pod *kubepod.Pod) bool { return pod.Symptoms == nil })
}

// StartsIn returns the longest that a ready pod without the new content has taken to get so, or zero.
func (w *Workload) StartsIn() (longest time.Duration) {
	for _, pod := range w.Old {
		if pod.Health.Ready {
			longest = max(longest, pod.UpSince().Sub(pod.CreationTimestamp.Time), time.Second)
		}
	}
	return longest
}

// Fleet has each workload under its reference without a UID, since a stage goes by names.
type Fleet map[corev1.ObjectReference]*Workload

// Add takes a pod that a preset selects.
func (f Fleet) Add(p *preset.Preset, pod *kubepod.Pod, around preset.Surroundings) {
	ref, known := preset.StagedAs(&pod.ObjectMeta, around.Ancestors)
	if !known {
		return
	}
	ref.UID = ""
	if f[ref] == nil {
		f[ref] = &Workload{Ref: ref, Rank: preset.RankOf(p.ID, ref)}
	}
	switch w, stamp := f[ref], preset.ReadStamp(pod.Annotations); {
	case pod.DeletionTimestamp != nil:
	case pod.Symptoms != nil && p.Withdrew(stamp):
		// The casualty of an earlier change says nothing of the workload, and must not excuse the same fault in this one.
	case stamp.Has(p), failsWithout(p, pod, w.Rank):
		w.New = append(w.New, pod)
	case pod.Active():
		w.Old = append(w.Old, pod)
	}
}

// failsWithout recognises a troubled pod that lacks the whole preset, because the new content conflicts with it.
func failsWithout(p *preset.Preset, pod *kubepod.Pod, rank preset.Rank) bool {
	if pod.Symptoms == nil || len(preset.ReadConflicts(pod.Annotations).Of(p.ID).Resolved(preset.Skipped)) == 0 {
		return false
	}
	state := p.Rollout(p.Object)
	return state != nil && state.StartTime != nil && rank.In(state.Share) && !pod.CreationTimestamp.Before(state.StartTime)
}

// From returns the workloads in the order in which a rollout that starts at a rank reaches them.
func (f Fleet) From(first int64) []*Workload {
	return slices.SortedFunc(maps.Values(f), func(a, b *Workload) int {
		return cmp.Or(cmp.Compare(a.Rank.After(first), b.Rank.After(first)), cmp.Compare(a.String(), b.String()))
	})
}

// In returns the workloads of a share, in that order.
func (f Fleet) In(share v1.WorkloadShare) []*Workload {
	return where(f.From(share.First), func(w *Workload) bool { return w.Rank.In(share) })
}

// Deserted reports whether a share has no workload that lasts, though the fleet has.
func (f Fleet) Deserted(share v1.WorkloadShare) bool {
	lasting := where(f.From(share.First), (*Workload).lasts)
	return len(lasting) > 0 && !lasting[0].Rank.In(share)
}

// Widen returns a share that has the given one and so many percent of the workloads, rounded down and at least one.
// The first stage is Widen of the zero share. It starts with a healthy Deployment if it can: that can prove something,
// and keeps its old pods meanwhile.
func (f Fleet) Widen(share v1.WorkloadShare, percent int32) v1.WorkloadShare {
	lasting := where(f.From(share.First), (*Workload).lasts)
	if percent >= 100 || len(lasting) == 0 {
		// Without workloads to count, each that comes has that chance.
		share.Size = max(share.Size, preset.Ranks*int64(percent)/100)
		return share
	}
	if share.Size == 0 {
		well := where(lasting, func(w *Workload) bool { return w.Serves() && !w.failsAnyway() })
		deployments := where(well, func(w *Workload) bool { return w.Ref.Kind == workload.Deployment.Kind })
		share.First = int64(slices.Concat(deployments, well, lasting)[0].Rank)
		lasting = where(f.From(share.First), (*Workload).lasts)
	}
	last := lasting[max(1, len(lasting)*int(percent)/100)-1]
	share.Size = max(share.Size, last.Rank.After(share.First)+1)
	return share
}

func where(all []*Workload, test func(*Workload) bool) []*Workload {
	return slices.DeleteFunc(slices.Clone(all), func(w *Workload) bool { return !test(w) })
}
