package why

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// The most logs that one question reads. A dump's cost little.
const (
	maxLiveLogs  = 200
	maxSavedLogs = 5000
)

func (in *inquiry) openCluster(ctx context.Context) {
	options := evidence.Options{Lines: in.Logs, MaxLogs: maxLiveLogs, CustomKinds: in.CustomKinds}
	if in.Saved() {
		options.MaxLogs = maxSavedLogs
	}
	in.cluster = in.snapshot.Cluster(ctx, in.namespaces, options)
}

func (in *inquiry) findRoots() {
	q := root.Question{Now: in.Now, Saved: in.Saved(), StuckFor: in.stuckFor(), Stuck: in.Items, Young: in.Young}
	// A dump without Events has no threshold because its times are unknown, not because every new change is wanted.
	q.Eager = in.StuckFor != nil && *in.StuckFor == 0
	for _, t := range in.Young {
		if in.ByPodWatches && in.Watches[t.Namespace].Degraded(t, in.Now) != nil {
			q.Stuck = append(slices.Clip(q.Stuck), t)
		}
	}
	if in.Name != "" || in.Selector != nil || in.Only != nil {
		q.Selects = in.selects
	}
	q.Everywhere = in.Namespace == "" && q.Selects == nil
	for _, ns := range in.namespaces {
		q.Search = append(q.Search, ns.Namespace)
	}
	// One that is being deleted may have nothing left.
	if q.Everywhere {
		q.Search = in.cluster.Namespaces()
	}
	in.Roots = root.Find(in.cluster, q)
	if kinds := in.cluster.Forbidden(); len(kinds) > 0 {
		in.snapshot.Warnings.Add("you may not read every " + strings.Join(kinds, ", ") + " that bears on this, so a root among those is unknown")
	}
	root.Correct(in.Roots)
}

func (in *inquiry) selects(pod *kubepod.Pod) bool {
	switch {
	case in.Only != nil:
		return false
	case in.Selector != nil:
		return in.Selector.Matches(labels.Set(pod.Labels))
	case in.NamesPod():
		return pod.Name == in.Name
	}
	i := slices.IndexFunc(in.namespaces, func(ns *triage.Evidence) bool { return ns.Namespace == pod.Namespace })
	return i >= 0 && slices.ContainsFunc(in.namespaces[i].AncestorsOf(&pod.ObjectMeta), func(a owner.Ancestor) bool { return a.Kind == in.Kind.Kind && a.Name == in.Name })
}
