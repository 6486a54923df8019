package dump

import (
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/kube/manifest"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// history has the fields, of any kind, that record something that has happened. Other times may lie ahead.
type history struct {
	FirstTimestamp, LastTimestamp, DeprecatedFirstTimestamp, DeprecatedLastTimestamp, EventTime time.Time

	Series struct{ LastObservedTime time.Time }
	Status struct {
		StartTime                                time.Time
		Conditions                               []struct{ LastTransitionTime, LastProbeTime, LastHeartbeatTime, LastUpdateTime time.Time }
		InitContainerStatuses, ContainerStatuses []struct{ State, LastState corev1.ContainerState }
	}
}

// Newest returns the newest time in the objects, which is as close as they get to when they were saved.
func Newest(d *Dump) time.Time { return d.newest }

func newestOf(object *manifest.Object, newest time.Time) time.Time {
	note := func(times ...time.Time) { newest = slices.MaxFunc(append(times, newest), time.Time.Compare) }
	note(object.CreationTimestamp.Time)
	if object.DeletionTimestamp != nil {
		note(kubepod.DeletionRequested(object))
	}
	for _, entry := range object.ManagedFields {
		if entry.Time != nil {
			note(entry.Time.Time)
		}
	}
	var h history
	// A kind may use these names for other things. One that is read later has its mistakes reported then.
	_ = json.Unmarshal(object.JSON, &h)
	note(h.FirstTimestamp, h.LastTimestamp, h.DeprecatedFirstTimestamp, h.DeprecatedLastTimestamp, h.EventTime, h.Series.LastObservedTime, h.Status.StartTime)
	for _, c := range h.Status.Conditions {
		note(c.LastTransitionTime, c.LastProbeTime, c.LastHeartbeatTime, c.LastUpdateTime)
	}
	for _, c := range slices.Concat(h.Status.InitContainerStatuses, h.Status.ContainerStatuses) {
		for _, state := range []corev1.ContainerState{c.State, c.LastState} {
			if state.Running != nil {
				note(state.Running.StartedAt.Time)
			} else if state.Terminated != nil {
				note(state.Terminated.FinishedAt.Time)
			}
		}
	}
	return newest
}
