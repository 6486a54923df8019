package why

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// An inquiry is a question under way.
type inquiry struct {
	Question
	Answer
	owners     *owners.Reader
	namespaces map[string]*namespace
	events     int
	// presets is nil until a pod needs it.
	presets        *catalog.Catalog
	nodes          map[string]*diagnose.Node
	nodesForbidden bool
}

// namespace is what has been read of one.
type namespace struct {
	pods     []*kubepod.Pod
	missed   map[*kubepod.Pod][]diagnose.Preset
	events   map[subject][]*event.Event
	suspects []triage.Suspect
	watches  triage.Watches
	hookRuns []v1.HookRun
}

type subject struct{ kind, name string }

func (in *inquiry) in(name string) *namespace {
	if in.namespaces[name] == nil {
		in.namespaces[name] = &namespace{missed: map[*kubepod.Pod][]diagnose.Preset{}, events: map[subject][]*event.Event{}}
	}
	return in.namespaces[name]
}

func (in *inquiry) scene(ctx context.Context, name string) *triage.Scene {
	ns := in.in(name)
	return &triage.Scene{
		Namespace: name, Now: in.Now, Saved: in.saved(), Pods: ns.pods, Owners: in.owners, Suspects: ns.suspects, HookRuns: ns.hookRuns,
		Events: func(kind, name string) []*event.Event { return ns.events[subject{kind, name}] },
		Missed: func(pod *kubepod.Pod) []diagnose.Preset { return ns.missed[pod] },
		Node:   func(name string) *diagnose.Node { return in.node(ctx, name) },
	}
}

func (in *inquiry) node(ctx context.Context, name string) *diagnose.Node {
	if _, read := in.nodes[name]; !read && !in.nodesForbidden {
		var node corev1.Node
		err := in.Reader.Get(ctx, client.ObjectKey{Name: name}, &node)
		in.nodes[name], in.nodesForbidden = diagnose.NodeOf(&node), apierrors.IsForbidden(err)
		if err := in.without(err, "get nodes", "a node that is down may go unnoticed"); err != nil {
			in.warn(fmt.Sprintf("node %s could not be read: %v", name, err))
		}
	}
	return in.nodes[name]
}

func (in *inquiry) readWatches(ctx context.Context) error {
	var all v1.PodWatchList
	err := in.Reader.List(ctx, &all, client.InNamespace(in.Namespace))
	byNamespace := map[string][]v1.PodWatch{}
	for _, watch := range all.Items {
		byNamespace[watch.Namespace] = append(byNamespace[watch.Namespace], watch)
	}
	for name, watches := range byNamespace {
		in.in(name).watches = triage.Compile(watches)
		for _, w := range in.in(name).watches {
			if w.Err != nil {
				in.warn(fmt.Sprintf("the rules of PodWatch %s/%s are left out: %v", name, w.Object.Name, w.Err))
			}
		}
	}
	return in.without(err, "list PodWatches", "their rules are not applied")
}

func (in *inquiry) readHookRuns(ctx context.Context) error {
	if in.namesPod() {
		return nil
	}
	err := list.Each(ctx, in.Reader, &v1.HookRunList{}, func(run *v1.HookRun) error {
		ns := in.in(run.Namespace)
		ns.hookRuns = append(ns.hookRuns, *run)
		return nil
	}, client.InNamespace(in.Namespace))
	return in.without(err, "list HookRuns", "a rollout that a hook has stopped is not shown")
}

func (in *inquiry) rules(t *triage.Trouble) []diagnose.Rule {
	return in.in(t.Namespace).watches.Rules(t)
}

// without goes on without something that is not there or is forbidden, and says so for the latter.
func (in *inquiry) without(err error, action, consequence string) error {
	switch {
	case apierrors.IsForbidden(err):
		in.warn("you may not " + action + ", so " + consequence)
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err), errors.Is(err, dump.ErrNotSaved):
	default:
		return err
	}
	return nil
}

func (in *inquiry) warn(warning string) {
	if !slices.Contains(in.Warnings, warning) {
		in.Warnings = append(in.Warnings, warning)
	}
}
