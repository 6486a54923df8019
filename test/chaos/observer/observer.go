// Package observer judges the history of a cluster by podsteward's promises. It shares no code with the operator, not
// even the API's types: it knows only what the manual says.
//
// It is given every write to etcd in order, so it judges each by the exact state that the write found.
package observer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsteward/podsteward/test/backstage"
)

// Observer may be used from several goroutines.
type Observer struct {
	// OnViolation is told of each as it is seen, unless it is nil.
	OnViolation func(Violation)
	// covered is the namespace that all presets are for, and exempt one that podsteward must stay out of.
	covered, exempt string

	mu         sync.Mutex
	objects    map[types.UID]metav1.Object
	counts     map[string]int
	violations []Violation

	departures map[types.UID]departure
	// steps has those that were started, and whether each has passed.
	steps  map[step]bool
	failed map[step]bool
	// begun has the VERSION of each run that has had a pod.
	begun map[types.UID]string
	// These have a VERSION whose pre step has passed: by its run, and by each ReplicaSet that the run has rolled out.
	passedPre map[types.UID]string
	cleared   map[string]string
	// reverts goes by the name of the ReplicaSet that failed.
	reverts map[string]*revert
	// releases goes by VERSION, and approvers by the ID that each has approved.
	releases  map[string]*release
	approvers map[string]string
	checkers  map[string]bool
	// These have the text of each report.
	acknowledged, recorded map[string]bool
	fleet                  fleet
	reloads                reloads
}

// Violation is a promise that was broken.
type Violation struct{ Invariant, Detail string }

// New returns an observer of two namespaces and of those of the fleet and of reloads, which must not exist yet.
func New(covered, exempt string) *Observer {
	return &Observer{
		covered: covered, exempt: exempt, objects: map[types.UID]metav1.Object{}, counts: map[string]int{},
		departures: map[types.UID]departure{}, steps: map[step]bool{}, failed: map[step]bool{}, checkers: map[string]bool{},
		begun: map[types.UID]string{}, passedPre: map[types.UID]string{}, cleared: map[string]string{}, reverts: map[string]*revert{}, releases: map[string]*release{}, approvers: map[string]string{},
		acknowledged: map[string]bool{}, recorded: map[string]bool{}, fleet: newFleet(),
		reloads: reloads{unspent: map[string]int{}, pods: map[types.UID]string{}},
	}
}

// See takes the next write.
func (o *Observer) See(change backstage.Change) error {
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(change.Key, "/registry/"), "podsteward.io/"), "/")
	if len(parts) == 3 && parts[1] == FleetNamespace {
		return o.seeFleet(parts[0], change)
	}
	if len(parts) == 3 && parts[1] == ReloadNamespace {
		return o.seeReloads(parts[0], change)
	}
	if len(parts) == 3 && parts[1] != o.covered && parts[1] != o.exempt {
		return nil
	}
	if parts[0] == "configmaps" {
		return nil
	}
	before, beforeErr := decode(parts[0], change.Before)
	after, afterErr := decode(parts[0], change.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return fmt.Errorf("%s: %w", change.Key, err)
	}
	o.see(before, after)
	return nil
}

func (o *Observer) see(before, after metav1.Object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if pod, ok := before.(*corev1.Pod); ok && pod.DeletionTimestamp == nil && (after == nil || after.GetDeletionTimestamp() != nil) {
		o.departures[pod.UID] = o.judgeDeparture(pod)
	}
	switch object := after.(type) {
	case nil:
		if before != nil {
			delete(o.objects, before.GetUID())
		}
		return
	case *corev1.Pod:
		if before == nil {
			o.judgeInjection(object)
			o.judgeHooks(object)
			o.judgeChecker(object)
		}
		o.noteStep(object)
		o.noteAcknowledgement(object)
	case *corev1.Event:
		o.judgeEvent(object)
		return
	case *check:
		o.judgeRuns(object)
	case *hookRun:
		o.noteRun(object)
		o.noteRevert(object)
		o.judgeMembersRun(object)
	case *appsv1.StatefulSet:
		o.noteApproval(object)
	}
	o.objects[after.GetUID()] = after
	if was, changed := before.(*appsv1.ReplicaSet); changed {
		is, _ := after.(*appsv1.ReplicaSet)
		o.judgeScaling(was, is)
	}
}

// decode returns nil for a resource that is of no interest.
func decode(resource string, value []byte) (object metav1.Object, err error) {
	if len(value) == 0 {
		return nil, nil
	}
	switch resource {
	case "pods", "events", "replicasets", "deployments", "statefulsets", "controllerrevisions", "jobs", "poddisruptionbudgets", "configmaps":
		decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode(value, nil, nil)
		object, _ = decoded.(metav1.Object)
		return object, err
	case "podpresets", "clusterpodpresets":
		object = &preset{}
	case "syntheticchecks":
		object = &check{}
	case "hookruns":
		object = &hookRun{}
	case "podwatches":
		object = &podWatch{}
	default:
		return nil, nil
	}
	return object, json.Unmarshal(value, object)
}

// all returns the objects of one type.
func all[T metav1.Object](o *Observer) (found []T) {
	for _, object := range o.objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// template returns that of a workload, or nil.
func template(object metav1.Object) *corev1.PodTemplateSpec {
	switch w := object.(type) {
	case *appsv1.ReplicaSet:
		return &w.Spec.Template
	case *appsv1.StatefulSet:
		return &w.Spec.Template
	case *batchv1.Job:
		return &w.Spec.Template
	}
	return nil
}

func (o *Observer) violate(invariant, detail string) {
	if v := (Violation{invariant, detail}); !slices.Contains(o.violations, v) {
		o.violations = append(o.violations, v)
		if o.OnViolation != nil {
			o.OnViolation(v)
		}
	}
}

// Verdict takes the operator's requests and notices, and returns the violations and how much there was to judge. Ask it once, when
// nothing is under way.
func (o *Observer) Verdict(requests []backstage.Request, notices ...Notice) ([]Violation, map[string]int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.judgeRemovals(requests)
	o.judgeReports()
	o.judgeNotices(notices)
	return slices.Clone(o.violations), maps.Clone(o.counts)
}
