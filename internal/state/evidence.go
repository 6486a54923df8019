package state

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// Evidence is the operator's caches as a source for diagnosis.
type Evidence struct {
	// Cached has nodes, HookRuns, PodWatches and the metadata of workloads.
	Cached, Live client.Reader
	Owners       *owners.Reader
	Pods         *Pods
	Events       *Events
	Coverage     *Coverage

	// Workloads has the latest version of those whose pods are refused.
	Workloads *cache.Expiring
}

// In returns the source for a namespace. It is complete once it is known which of its pods missed a preset.
func (e *Evidence) In(namespace string) (source evidence.Source, complete bool) {
	missed, known := e.Coverage.MissedIn(namespace)
	return cachedNamespace{e, namespace, missed}, known
}

type cachedNamespace struct {
	all    *Evidence
	name   string
	missed map[types.UID][]preset.Verdict
}

func (n cachedNamespace) Pods() []*kubepod.Pod                      { return n.all.Pods.In(n.name) }
func (n cachedNamespace) Refusals() []*event.Event                  { return n.all.Events.Refusals(n.name) }
func (n cachedNamespace) Presets(pod *kubepod.Pod) []preset.Verdict { return n.missed[pod.UID] }

// Refused has none, since workloads are cached as metadata. A controller repeats its Event well before that expires.
func (cachedNamespace) Refused() []triage.Workload { return nil }

func (n cachedNamespace) Events(kind, name string) []*event.Event {
	return n.all.Events.In(n.name)(kind, name)
}

func (n cachedNamespace) Ancestors(ctx context.Context, object *metav1.ObjectMeta) owner.Ancestors {
	return n.all.Owners.Of(ctx, object)
}

func (n cachedNamespace) Node(ctx context.Context, name string) *diagnose.Node {
	var node corev1.Node
	if err := n.all.Cached.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
		return nil
	}
	return diagnose.NodeOf(&node)
}

// Workload fetches each version once.
func (n cachedNamespace) Workload(ctx context.Context, kind schema.GroupVersionKind, name string) (triage.Workload, error) {
	key, metadata := client.ObjectKey{Namespace: n.name, Name: name}, owners.Metadata(kind)
	if err := n.all.Cached.Get(ctx, key, metadata); err != nil {
		return triage.Workload{Workload: diagnose.Workload{Satisfied: true}}, client.IgnoreNotFound(err)
	}
	type fetched struct {
		triage.Workload
		version string
	}
	remembered, _ := n.all.Workloads.Get(metadata.UID)
	if known, ok := remembered.(fetched); ok && known.version == metadata.ResourceVersion {
		return known.Workload, nil
	}
	w, err := evidence.ReadWorkload(ctx, n.all.Live, kind, key)
	if err == nil {
		n.all.Workloads.Set(metadata.UID, fetched{w, metadata.ResourceVersion}, time.Hour)
	}
	return w, err
}

func (n cachedNamespace) HookRuns(ctx context.Context) ([]v1.HookRun, error) {
	var runs v1.HookRunList
	err := n.all.Cached.List(ctx, &runs, client.InNamespace(n.name), client.UnsafeDisableDeepCopy)
	return runs.Items, err
}

func (n cachedNamespace) PodWatches(ctx context.Context) ([]v1.PodWatch, error) {
	var watches v1.PodWatchList
	err := n.all.Cached.List(ctx, &watches, client.InNamespace(n.name))
	return watches.Items, err
}
