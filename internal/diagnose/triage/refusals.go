package triage

import (
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// Workload is a controller whose pods may be refused.
type Workload struct {
	diagnose.Workload
	// Ref has no UID if the controller could not be read.
	Ref metav1.OwnerReference
}

// WorkloadOf keeps what is needed of a built-in workload.
func WorkloadOf(kind schema.GroupVersionKind, object scheme.Object) Workload {
	w := Workload{Workload: readWorkload(object), Ref: owner.ControllerRef(kind, object)}
	w.Satisfied = w.Satisfied || object.GetDeletionTimestamp() != nil
	return w
}

func (w Workload) absentPod(namespace string) *metav1.ObjectMeta {
	return &metav1.ObjectMeta{Namespace: namespace, Labels: w.PodLabels, OwnerReferences: []metav1.OwnerReference{w.Ref}}
}

// Failure has no finding unless the workload is a Job that has failed.
func (w Workload) Failure(namespace string) *Trouble {
	t := &Trouble{Labels: w.PodLabels, Ancestors: owner.Ancestors{{OwnerReference: w.Ref, Controls: true}}}
	return t.by(func([]diagnose.Rule, []string) *diagnose.Finding { return w.Workload.Failure(namespace, t.ownerName()) })
}

func (e *Evidence) refusals() []*Trouble {
	var troubles []*Trouble
	for _, w := range e.Workloads {
		if w.Satisfied {
			continue
		}
		t := &Trouble{Labels: w.PodLabels, Ancestors: e.AncestorsOf(w.absentPod(e.Namespace))}
		if ownerDeleted(t.Ancestors) || slices.ContainsFunc(troubles, func(other *Trouble) bool { return other.Owner == t.ownerName() }) {
			continue
		}
		c := diagnose.Creation{
			Workload: w.Workload, Namespace: e.Namespace, Owner: t.ownerName(), UID: w.Ref.UID, Events: withoutHolds(e.Events(w.Ref.Kind, w.Ref.Name)), Now: e.Now,
			NewestPod: e.lastCreation(w, t.Ancestors),
		}
		t.by(func(rules []diagnose.Rule, _ []string) *diagnose.Finding {
			c := c
			c.Rules = rules
			return diagnose.Refused(c)
		})
		if t.Finding != nil {
			troubles = append(troubles, t)
		}
	}
	return troubles
}

// ownerDeleted reports whether the workload is only waiting for the garbage collector.
func ownerDeleted(ancestors owner.Ancestors) bool {
	top, _ := ancestors.Workload()
	return errors.Is(top.Err, owner.ErrGone)
}

// lastCreation returns when the workload last made a pod. A ReplicaSet that cannot be read may have been scaled down
// for another revision, so for that any pod of its Deployment counts.
func (e *Evidence) lastCreation(w Workload, ancestors owner.Ancestors) time.Time {
	maker := ancestors[0]
	if top, ok := ancestors.Workload(); ok && w.Ref.UID == "" {
		maker = top
	}
	return e.newestPod(maker, ancestors[:1], func(*kubepod.Pod) bool { return true })
}
