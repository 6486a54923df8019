// Package evidence gathers what diagnosis reads. There is one way to do that, over three sources: a Snapshot of the API
// server, a Snapshot of a dump, and the operator's caches in package state. So all three give one answer.
package evidence

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// Source is one namespace.
type Source interface {
	Pods() []*kubepod.Pod
	// Events returns those about an object, and Refusals all that say that a pod was refused.
	Events(kind, name string) []*event.Event
	Refusals() []*event.Event
	// Presets returns at least the verdicts of those that a pod with symptoms has missed.
	Presets(*kubepod.Pod) []preset.Verdict
	Ancestors(context.Context, *metav1.ObjectMeta) owner.Ancestors
	// Node returns nil for one that cannot be read.
	Node(ctx context.Context, name string) *diagnose.Node
	Workload(ctx context.Context, kind schema.GroupVersionKind, name string) (triage.Workload, error)
	// Refused returns the workloads whose own status says that their pods are refused, if the source has those.
	// They matter where Events are missing.
	Refused() []triage.Workload
	HookRuns(context.Context) ([]v1.HookRun, error)
	PodWatches(context.Context) ([]v1.PodWatch, error)
}

// Gather returns the evidence of a namespace. With an error, that lacks something and is still good to use.
func Gather(ctx context.Context, from Source, namespace string, now time.Time) (*triage.Evidence, error) {
	runs, runsErr := from.HookRuns(ctx)
	watches, watchesErr := from.PodWatches(ctx)
	refused, workloadsErr := refusedByEvents(ctx, from)
	return &triage.Evidence{
		Namespace: namespace, Now: now, Pods: from.Pods(), Workloads: append(refused, from.Refused()...), HookRuns: runs, Watches: triage.Compile(watches),
		Events: from.Events, Presets: from.Presets,
		Ancestors: func(object *metav1.ObjectMeta) owner.Ancestors { return from.Ancestors(ctx, object) },
		Node:      func(name string) *diagnose.Node { return from.Node(ctx, name) },
	}, errors.Join(runsErr, watchesErr, workloadsErr)
}

func refusedByEvents(ctx context.Context, from Source) (refused []triage.Workload, errs error) {
	names := map[string][]string{}
	for _, e := range from.Refusals() {
		names[e.Kind] = append(names[e.Kind], e.Name)
	}
	for _, kind := range workload.BuiltIn {
		for _, name := range sets.List(sets.New(names[kind.Kind]...)) {
			if w, err := from.Workload(ctx, kind, name); err != nil {
				errs = errors.Join(errs, err)
			} else {
				refused = append(refused, w)
			}
		}
	}
	return refused, errs
}

// ReadWorkload reads a built-in one. One that has gone is satisfied. With an error, it has only its kind and name.
func ReadWorkload(ctx context.Context, from client.Reader, kind schema.GroupVersionKind, key client.ObjectKey) (triage.Workload, error) {
	object, err := workloads.Blank(kind.GroupKind())
	if err == nil {
		err = from.Get(ctx, key, object)
	}
	if err == nil {
		return triage.WorkloadOf(kind, object), nil
	}
	unread := triage.Workload{Ref: owner.ControllerRef(kind, &metav1.ObjectMeta{Name: key.Name})}
	unread.Satisfied = apierrors.IsNotFound(err)
	return unread, client.IgnoreNotFound(err)
}
