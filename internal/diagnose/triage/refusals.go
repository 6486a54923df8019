package triage

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Suspect is a controller whose pods may be refused.
type Suspect struct {
	diagnose.Maker
	// Ref has no UID if the controller could not be read.
	Ref metav1.OwnerReference
}

// SuspectOf keeps what is needed of a built-in workload.
func SuspectOf(kind schema.GroupVersionKind, object client.Object) Suspect {
	s := Suspect{Maker: diagnose.MakerOf(object), Ref: owner.ControllerRef(kind, object)}
	s.Satisfied = s.Satisfied || object.GetDeletionTimestamp() != nil
	return s
}

func (s Suspect) absentPod(namespace string) *metav1.ObjectMeta {
	return &metav1.ObjectMeta{Namespace: namespace, Labels: s.PodLabels, OwnerReferences: []metav1.OwnerReference{s.Ref}}
}

// Failure returns nil unless the suspect is a Job that has failed.
func (s Suspect) Failure(namespace string) *Trouble {
	t := &Trouble{Labels: s.PodLabels, Ancestors: owner.Ancestors{{OwnerReference: s.Ref, Controls: true}}}
	t.diagnose = func([]diagnose.Rule, []string) *diagnose.Finding { return s.Maker.Failure(namespace, t.ownerName()) }
	if t.Finding = t.diagnose(nil, nil); t.Finding == nil {
		return nil
	}
	return t
}

// Accused returns the kind of the built-in controller that an Event says was refused a pod.
func Accused(e *event.Event) (schema.GroupVersionKind, bool) {
	at := slices.IndexFunc(workload.BuiltIn, func(kind schema.GroupVersionKind) bool { return kind.Kind == e.Kind })
	if e.Reason != event.FailedCreate || at < 0 {
		return schema.GroupVersionKind{}, false
	}
	return workload.BuiltIn[at], true
}

// ReadSuspect reads a controller. One that has gone is satisfied. With an error, the suspect is still good to use.
func ReadSuspect(ctx context.Context, from client.Reader, kind schema.GroupVersionKind, key client.ObjectKey) (Suspect, error) {
	blank, err := scheme.Scheme.New(kind)
	if object, ok := blank.(client.Object); ok {
		if err = from.Get(ctx, key, object); err == nil {
			return SuspectOf(kind, object), nil
		}
	}
	unread := Suspect{Ref: owner.ControllerRef(kind, &metav1.ObjectMeta{Name: key.Name})}
	unread.Satisfied = apierrors.IsNotFound(err)
	return unread, client.IgnoreNotFound(err)
}

func (s *Scene) refusals(ctx context.Context) []*Trouble {
	var troubles []*Trouble
	for _, suspect := range s.Suspects {
		if suspect.Satisfied {
			continue
		}
		ref := suspect.Ref
		t := &Trouble{Labels: suspect.PodLabels, Ancestors: s.ancestors(ctx, suspect.absentPod(s.Namespace))}
		if slices.ContainsFunc(troubles, func(other *Trouble) bool { return other.Owner == t.ownerName() }) {
			continue
		}
		c := diagnose.Creation{
			Maker: suspect.Maker, Namespace: s.Namespace, Owner: t.ownerName(), UID: ref.UID, Events: s.Events(ref.Kind, ref.Name), Now: s.Now,
			NewestPod: s.newestPod(ctx, t.Ancestors[0], t.Ancestors[:1], func(*kubepod.Pod) bool { return true }),
		}
		t.diagnose = func(rules []diagnose.Rule, _ []string) *diagnose.Finding {
			c := c
			c.Rules = rules
			return diagnose.Refused(c)
		}
		if t.Finding = t.diagnose(nil, nil); t.Finding != nil {
			troubles = append(troubles, t)
		}
	}
	return troubles
}
