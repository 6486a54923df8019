// Package coverage counts how many of a preset's pods have it, for the operator and for podsteward presets. It is pure.
package coverage

import (
	"cmp"
	"slices"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
)

// Result is the coverage of one preset.
type Result struct {
	Preset *preset.Preset
	Counts v1.PodCounts
	// Pods has those that are out of date or have conflicts.
	Pods []Pod
	// UnknownOwner names an owner that could not be read, whose pods are left out and might not be otherwise.
	UnknownOwner string
}

// Pod is a pod and its verdict.
type Pod struct {
	*kubepod.Pod
	preset.Verdict
	// Workload is Kind/name. It can take requests to find, so it is filled in afterwards, where it is shown.
	Workload string
}

// OutOfDate reports whether the pod missed the preset or has an earlier version.
func (p Pod) OutOfDate() bool { return p.State == preset.Missed || p.State == preset.Outdated }

// Add counts a pod, unless it has finished or is terminating.
func (r *Result) Add(pod *kubepod.Pod, verdict preset.Verdict) {
	if !pod.Active() {
		return
	}
	switch verdict.State {
	case preset.Current:
		r.Counts.Current++
	case preset.Missed:
		r.Counts.Missed++
	case preset.Outdated:
		r.Counts.Outdated++
	case preset.Conflicting:
		r.Counts.Conflicting++
	case preset.Waiting:
		r.Counts.Waiting++
	}
	if !verdict.Settled() || len(verdict.Conflicts) > 0 {
		r.Pods = append(r.Pods, Pod{Pod: pod, Verdict: verdict})
	}
}

// Conflicted returns the pods that have conflicts, by namespace and name.
func (r *Result) Conflicted() []Pod {
	pods := slices.DeleteFunc(slices.Clone(r.Pods), func(p Pod) bool { return len(p.Conflicts) == 0 })
	slices.SortFunc(pods, func(a, b Pod) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) })
	return pods
}

const maxListedConflicts = 20

// ListConflicts sums up the first conflicts of these pods, by workload and field.
func ListConflicts(pods []Pod) (listed []v1.WorkloadConflict) {
	index := map[v1.WorkloadConflict]int{}
	for _, pod := range pods {
		for _, c := range pod.Conflicts {
			// A pod's author can write its annotations, so even these are untrusted.
			conflict := v1.WorkloadConflict{
				Namespace: pod.Namespace, Workload: text.Message(pod.Workload),
				Field: text.Message(c.Field), With: text.Message(c.OtherSide()), Resolution: string(c.Resolution),
			}
			if i, known := index[conflict]; known {
				listed[i].Pods++
			} else if len(listed) < maxListedConflicts {
				index[conflict] = len(listed)
				conflict.Pods = 1
				listed = append(listed, conflict)
			}
		}
	}
	return listed
}
