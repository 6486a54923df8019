package triage

import (
	"slices"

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
	w := Workload{Workload: diagnose.WorkloadOf(object), Ref: owner.ControllerRef(kind, object)}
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
		t := &Trouble{Labels: w.PodLabels, Ancestors: e.ancestors(w.absentPod(e.Namespace))}
		if slices.ContainsFunc(troubles, func(other *Trouble) bool { return other.Owner == t.ownerName() }) {
			continue
		}
		c := diagnose.Creation{
			Workload: w.Workload, Namespace: e.Namespace, Owner: t.ownerName(), UID: w.Ref.UID, Events: e.Events(w.Ref.Kind, w.Ref.Name), Now: e.Now,
			NewestPod: e.newestPod(t.Ancestors[0], t.Ancestors[:1], func(*kubepod.Pod) bool { return true }),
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
