package preset

import (
	"context"
	"fmt"
	"slices"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/state"
)

const (
	maxListedConflicts = 20
	// keepRefusal outlasts the longest pause of a workload controller between two attempts to create a pod.
	keepRefusal = time.Hour
)

// setConflicts sets the list of conflicts and their condition, and says when the last refusal will have expired.
func (c *Controller) setConflicts(ctx context.Context, object v1.Preset, count state.Census) (wait time.Duration) {
	status := object.PresetStatus()
	if refusal := status.LastRefusal; refusal != nil {
		wait = refusal.Time.Add(keepRefusal).Sub(c.Clock.Now())
		if wait <= 0 || refusal.Generation != object.GetGeneration() {
			status.LastRefusal, wait = nil, 0
		}
	}

	status.Conflicts = nil
	var first string
	pods := 0
	for _, entry := range count.Notable {
		if len(entry.Conflicts) == 0 {
			continue
		}
		pod := &entry.Pod.ObjectMeta
		workload := c.Catalog.Owners.Of(ctx, pod).WorkloadName(pod)
		if pods++; pods == 1 {
			first = fmt.Sprintf("%s in %s: %s", workload, pod.Namespace, entry.Conflicts[0])
		}
		for _, conflict := range entry.Conflicts {
			// A pod's author can write its annotations, so even these are untrusted.
			status.Conflicts = tally(status.Conflicts, v1.WorkloadConflict{
				Namespace: pod.Namespace, Workload: text.Message(workload),
				Field: text.Message(conflict.Field), With: text.Message(conflict.OtherSide()), Resolution: string(conflict.Resolution),
			})
		}
	}

	switch {
	case status.LastRefusal != nil:
		c.setCondition(object, v1.ConditionConflicting, true, v1.ReasonPodRefused, status.LastRefusal.Message)
	case pods > 1:
		c.setCondition(object, v1.ConditionConflicting, true, v1.ReasonPodsConflict, fmt.Sprintf("%d pods have conflicts, such as those of %s", pods, first))
	case pods == 1:
		c.setCondition(object, v1.ConditionConflicting, true, v1.ReasonPodsConflict, first)
	default:
		c.setCondition(object, v1.ConditionConflicting, false, v1.ReasonNoConflicts, "No pod conflicts with the preset.")
	}
	return wait
}

// tally counts one more pod for a conflict, if it is listed or there is room for it.
func tally(listed []v1.WorkloadConflict, conflict v1.WorkloadConflict) []v1.WorkloadConflict {
	i := slices.IndexFunc(listed, func(other v1.WorkloadConflict) bool {
		other.Pods = 0
		return other == conflict
	})
	if i >= 0 {
		listed[i].Pods++
	} else if len(listed) < maxListedConflicts {
		conflict.Pods = 1
		listed = append(listed, conflict)
	}
	return listed
}
