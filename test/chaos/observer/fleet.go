package observer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/test/backstage"
)

// The fleet is a namespace of Deployments with one replica each. Its one preset is staged, and sets RELEASE.
const (
	FleetNamespace = "chaos-fleet"
	FleetSize      = 20
	// GoodRelease is the only one that works.
	GoodRelease = "good"
	firstStage  = FleetSize / 10
)

type fleet struct {
	pods map[types.UID]*corev1.Pod
	// touched has the apps that had a pod with each release that does not work.
	touched map[string]sets.Set[string]
	// settled means that the rollout of the preset as it is now has ended.
	settled bool
	halted  sets.Set[int64]
}

func newFleet() fleet {
	return fleet{pods: map[types.UID]*corev1.Pod{}, touched: map[string]sets.Set[string]{}, halted: sets.New[int64]()}
}

func (o *Observer) seeFleet(resource string, change backstage.Change) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if resource == "podpresets" && len(change.After) > 0 {
		return o.noteStage(change.After)
	}
	before, beforeErr := decode(resource, change.Before)
	after, afterErr := decode(resource, change.After)
	was, _ := before.(*corev1.Pod)
	is, _ := after.(*corev1.Pod)
	o.judgeFleetPod(was, is)
	return errors.Join(beforeErr, afterErr)
}

func (o *Observer) noteStage(value []byte) error {
	var p struct {
		Metadata struct{ Generation int64 }
		Status   struct {
			ObservedGeneration int64
			Rollout            struct{ Phase string }
		}
	}
	err := json.Unmarshal(value, &p)
	o.fleet.settled = p.Status.ObservedGeneration == p.Metadata.Generation && p.Status.Rollout.Phase != "Progressing"
	if o.fleet.settled && p.Status.Rollout.Phase == "Halted" {
		o.counts["staged rollouts halted"] = o.fleet.halted.Insert(p.Metadata.Generation).Len()
	}
	return err
}

func (o *Observer) judgeFleetPod(was, is *corev1.Pod) {
	if was != nil {
		delete(o.fleet.pods, was.UID)
	}
	if is != nil {
		o.fleet.pods[is.UID] = is
	}
	// Only the loss of its node makes a good pod unready while nobody has told it to go.
	lost := is != nil && is.DeletionTimestamp == nil && variable(is, "RELEASE") == GoodRelease
	if was != nil && ready(was) && !lost && !o.fleet.serving().Has(was.Labels["app"]) {
		o.violate("stage", was.Labels["app"]+" lost its last ready pod")
	}
	if is == nil || was != nil {
		return
	}
	if release := variable(is, "RELEASE"); release != GoodRelease {
		o.counts["pods with content that crashes"]++
		if o.fleet.touched[release] = o.fleet.touched[release].Union(sets.New(is.Labels["app"])); o.fleet.touched[release].Len() > firstStage {
			o.violate("stage", "release "+release+" of the staged preset went beyond its first stage")
		}
	}
}

func (f *fleet) serving() sets.Set[string] {
	apps := sets.New[string]()
	for _, pod := range f.pods {
		if ready(pod) {
			apps.Insert(pod.Labels["app"])
		}
	}
	return apps
}

// FleetUnsettled returns "" once the fleet is whole, with no rollout under way.
func (o *Observer) FleetUnsettled() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	var left []string
	if !o.fleet.settled {
		left = append(left, "the staged preset is rolling out")
	}
	if apps := o.fleet.serving().Len(); apps != FleetSize || len(o.fleet.pods) != FleetSize {
		left = append(left, fmt.Sprintf("%d apps of the fleet serve, with %d pods", apps, len(o.fleet.pods)))
	}
	for _, pod := range o.fleet.pods {
		if variable(pod, "RELEASE") != GoodRelease {
			return strings.Join(append(left, "a casualty of the staged preset is left"), "; ")
		}
	}
	return strings.Join(left, "; ")
}
