package incident

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/incident"
)

// Kind is one of ours whose status may tell of an incident.
type Kind struct {
	Object client.Object
	List   client.ObjectList
}

// The kinds of each job.
var (
	Checks  = []Kind{{&v1.SyntheticCheck{}, &v1.SyntheticCheckList{}}}
	Hooks   = []Kind{{&v1.HookRun{}, &v1.HookRunList{}}}
	Presets = []Kind{{&v1.PodPreset{}, &v1.PodPresetList{}}, {&v1.ClusterPodPreset{}, &v1.ClusterPodPresetList{}}}
	Reloads = []Kind{{&v1.Reload{}, &v1.ReloadList{}}}
)

func sightingsOf(object runtime.Object, now time.Time) []incident.Sighting {
	switch o := object.(type) {
	case *v1.SyntheticCheck:
		return incident.OfCheck(o, now)
	case *v1.HookRun:
		return incident.OfRollout(o)
	case *v1.Reload:
		return incident.OfReload(o)
	case v1.Preset:
		return incident.OfPreset(o)
	}
	return nil
}

// bearsOnIncidents is also true of any run, since a newer one ends the incident of the last.
func bearsOnIncidents(object client.Object, now time.Time) bool {
	_, isRun := object.(*v1.HookRun)
	return isRun || len(sightingsOf(object, now)) > 0
}

func (c *Controller) sightings(ctx context.Context, now time.Time) (all []incident.Sighting, err error) {
	for _, kind := range c.Kinds {
		list, _ := kind.List.DeepCopyObject().(client.ObjectList)
		if err := c.Client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		if runs, areRuns := list.(*v1.HookRunList); areRuns {
			for _, run := range hook.Newest(runs.Items) {
				all = append(all, incident.OfRollout(run)...)
			}
			continue
		}
		// It only fails for what is no list.
		_ = meta.EachListItem(list, func(object runtime.Object) error {
			all = append(all, sightingsOf(object, now)...)
			return nil
		})
	}
	return all, nil
}
