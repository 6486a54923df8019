package state

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/ownership"
)

// Roots searches for them in the caches and what lies beyond.
type Roots struct {
	Evidence *Evidence
	// Reader asks the API server.
	Reader client.Reader
	// Logs is nil unless an admin has allowed them.
	Logs evidence.Lines
	// CustomKinds returns those that an admin has listed.
	CustomKinds func() ([]ownership.Kind, error)
}

const (
	searchTimeout = 15 * time.Second
	// logsTimeout leaves the rest of the time to the objects, if kubelets do not answer.
	logsTimeout = 8 * time.Second
	maxLogs     = 50
)

// Search is one that has ended.
type Search struct {
	// Roots are as much as their namespace may know.
	Roots     tenant.Roots
	Warnings  evidence.Warnings
	Forbidden []string
}

// Find starts in one namespace. Its error says that it was cut short.
func (r Roots) Find(ctx context.Context, found *triage.Evidence, q root.Question) (Search, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	logsCtx, cancelLogs := context.WithTimeout(ctx, logsTimeout)
	defer cancelLogs()

	var search Search
	options := evidence.Options{
		Evidence: func(namespace string) *triage.Evidence {
			if namespace == found.Namespace {
				return inOrder(found)
			}
			source, _ := r.Evidence.In(namespace)
			other, err := evidence.Gather(ctx, source, namespace, found.Now)
			if err != nil {
				search.Warnings.Add(err.Error())
			}
			return inOrder(other)
		},
		Known: []string{found.Namespace}, CustomKinds: r.CustomKinds, MaxLogs: maxLogs, NoSecrets: true,
	}
	if r.Logs != nil {
		options.Lines = func(_ context.Context, namespace, pod, container string, previous bool, limit int) ([]string, error) {
			return r.Logs(logsCtx, namespace, pod, container, previous, limit)
		}
	}
	cluster := evidence.NewCluster(ctx, r.Reader, &search.Warnings, options)
	search.Roots = tenant.Find(cluster, q, found.Namespace)
	search.Forbidden = cluster.Forbidden()
	return search, ctx.Err()
}

// inOrder makes up for the caches, which have no order, so that two searches take the same pod or Event as their example.
func inOrder(e *triage.Evidence) *triage.Evidence {
	sorted := *e
	sorted.Pods = slices.SortedFunc(slices.Values(e.Pods), func(a, b *kubepod.Pod) int { return cmp.Compare(a.Name, b.Name) })
	sorted.Events = func(kind, name string) []*event.Event {
		return slices.SortedFunc(slices.Values(e.Events(kind, name)), func(a, b *event.Event) int {
			return cmp.Or(a.Last.Compare(b.Last), cmp.Compare(a.Message, b.Message))
		})
	}
	return &sorted
}
