package evidence

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/bulk"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// Scope is what to read.
type Scope struct {
	Reader client.Reader
	// SavedAt is the newest time in a dump, and nil for a cluster.
	SavedAt *time.Time
	// Namespace is empty for all.
	Namespace string
	Selector  labels.Selector
	// Kind and Name are empty, or those of a pod or of any of its owners.
	Kind schema.GroupVersionKind
	Name string
	// Progress may be nil.
	Progress func(state string)
}

// Saved reports whether the reader is a dump.
func (s *Scope) Saved() bool { return s.SavedAt != nil }

// NamesPod reports whether the scope is one pod.
func (s *Scope) NamesPod() bool { return s.Kind.GroupKind() == schema.GroupKind{Kind: "Pod"} }

// Snapshot is a cluster or a dump, read with a user's own credentials. It lists each kind once for all namespaces.
type Snapshot struct {
	Scope
	Warnings Warnings
	// Pods and Events count those that were read.
	Pods, Events int

	namespaces map[string]*namespace
	owners     *owners.Reader
	// presets is nil until a pod needs it.
	presets        *catalog.Catalog
	nodes          map[string]*diagnose.Node
	nodesForbidden bool
	// hasHooks says whether any workload has opted in to them.
	hasHooks bool
	// kept counts the pods that are kept whole, and troubled those that have symptoms.
	kept, troubled int
	// bulk is nil unless the scope is a whole cluster.
	bulk *bulk.Reader
}

// Read takes a snapshot. It needs the right to list pods, and warns of whatever else it may not read.
func Read(ctx context.Context, scope Scope) (*Snapshot, error) {
	s := &Snapshot{Scope: scope, namespaces: map[string]*namespace{}, nodes: map[string]*diagnose.Node{}}
	if scope.Namespace != "" {
		s.in(scope.Namespace)
	} else if !s.Saved() {
		s.bulk = bulk.New(scope.Reader)
		s.bulk.Prefetch(ctx, workload.Deployment, workload.Job)
		s.Reader = s.bulk
	}
	s.owners = owners.NewReader(nil, owners.NewMemo(s.Reader))
	for _, read := range []func(context.Context) error{s.readPods, s.readEvents, s.readRefused, s.readHookRuns, s.readPodWatches} {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Gather returns the evidence of each namespace, in order.
func (s *Snapshot) Gather(ctx context.Context, now time.Time) ([]*triage.Evidence, error) {
	var all []*triage.Evidence
	for _, name := range slices.Sorted(maps.Keys(s.namespaces)) {
		e, err := Gather(ctx, s.namespaces[name], name, now)
		if err != nil {
			return nil, err
		}
		e.Saved, all = s.Saved(), append(all, e)
	}
	return all, nil
}

func (s *Snapshot) readHookRuns(ctx context.Context) error {
	if s.NamesPod() {
		return nil
	}
	none := true
	err := list.Each(ctx, s.Reader, &v1.HookRunList{}, func(run *v1.HookRun) error {
		none = false
		ns := s.in(run.Namespace)
		ns.hookRuns = append(ns.hookRuns, *run)
		return nil
	}, client.InNamespace(s.Namespace))
	if none && s.hasHooks && s.lacks(v1.GroupVersion.WithKind("HookRun").GroupKind()) {
		s.Warnings.Add("the files have no HookRuns, so a rollout that a hook has stopped is not shown; podsteward dump saves them")
	}
	return s.Warnings.Without(err, "list HookRuns", "a rollout that a hook has stopped is not shown")
}

func (s *Snapshot) readPodWatches(ctx context.Context) error {
	err := list.Each(ctx, s.Reader, &v1.PodWatchList{}, func(watch *v1.PodWatch) error {
		ns := s.in(watch.Namespace)
		ns.watches = append(ns.watches, *watch)
		return nil
	}, client.InNamespace(s.Namespace))
	return s.Warnings.Without(err, "list PodWatches", "their rules are not applied")
}

// namespace is a Source.
type namespace struct {
	snapshot *Snapshot
	name     string
	pods     []*kubepod.Pod
	verdicts map[*kubepod.Pod][]preset.Verdict
	events   map[subject][]*event.Event
	refusals []*event.Event
	refused  []triage.Workload
	hookRuns []v1.HookRun
	watches  []v1.PodWatch
	// whole has some pods by name, encoded, and controllers those of which one that is well is among them.
	whole       map[string][]byte
	controllers sets.Set[types.UID]
}

type subject struct{ kind, name string }

func (s *Snapshot) in(name string) *namespace {
	if s.namespaces[name] == nil {
		s.namespaces[name] = &namespace{
			snapshot: s, name: name, verdicts: map[*kubepod.Pod][]preset.Verdict{}, events: map[subject][]*event.Event{},
			whole: map[string][]byte{}, controllers: sets.New[types.UID](),
		}
	}
	return s.namespaces[name]
}

func (n *namespace) Pods() []*kubepod.Pod                              { return n.pods }
func (n *namespace) Events(kind, name string) []*event.Event           { return n.events[subject{kind, name}] }
func (n *namespace) Refusals() []*event.Event                          { return n.refusals }
func (n *namespace) Refused() []triage.Workload                        { return n.refused }
func (n *namespace) Presets(pod *kubepod.Pod) []preset.Verdict         { return n.verdicts[pod] }
func (n *namespace) HookRuns(context.Context) ([]v1.HookRun, error)    { return n.hookRuns, nil }
func (n *namespace) PodWatches(context.Context) ([]v1.PodWatch, error) { return n.watches, nil }

func (n *namespace) Ancestors(ctx context.Context, object *metav1.ObjectMeta) owner.Ancestors {
	return n.snapshot.owners.Of(ctx, object)
}

func (n *namespace) Node(ctx context.Context, name string) *diagnose.Node {
	s := n.snapshot
	if _, read := s.nodes[name]; !read && !s.nodesForbidden {
		var node corev1.Node
		err := s.Reader.Get(ctx, client.ObjectKey{Name: name}, &node)
		s.nodes[name], s.nodesForbidden = diagnose.NodeOf(&node), apierrors.IsForbidden(err)
		if err := s.Warnings.Without(err, "get nodes", "a node that is down may go unnoticed"); err != nil {
			s.Warnings.Add(fmt.Sprintf("node %s could not be read: %v", name, err))
		}
	}
	return s.nodes[name]
}
