// Package presetdiff finds out what applying some presets would do to a cluster's workloads. It works with a user's own
// credentials, and writes nothing: all that it sends are dry runs.
package presetdiff

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/bulk"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Question is some files, and the cluster to set them against.
type Question struct {
	Client client.Client
	Files
	// DryRuns is the most workloads whose pods are tried against admission.
	DryRuns int
	Now     time.Time
	// Progress may be nil.
	Progress func(string)
}

const (
	// parallel is how many namespaces are read, or pods tried, at once.
	parallel = 8
	// fewNamespaces are read one by one. For more, one list of each kind is quicker.
	fewNamespaces = 10
)

// A run is one question under way.
type run struct {
	Question
	reader      client.Reader
	repairIsOff bool

	mu       sync.Mutex
	warnings []string
	// unread has, for each thing that could not be read, the namespaces in which it could not.
	unread map[string][]string
}

// Ask returns an error if the API server finds a preset invalid.
func Ask(ctx context.Context, q Question) (*Report, error) {
	r := &run{Question: q, reader: q.Client, unread: map[string][]string{}, warnings: slices.Clone(q.notes)}
	c, err := r.loadChange(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.tryPresets(ctx, c); err != nil {
		return nil, err
	}
	r.repairIsOff = c.repairIsOff()
	if r.repairIsOff && len(c.changed()) > 0 {
		r.warn("repair is turned off in this cluster, so no running pod would be replaced")
	}
	namespaces, err := r.namespacesOf(ctx, c)
	if err != nil {
		return nil, err
	}
	subjects, err := r.assess(ctx, namespaces)
	if err != nil {
		return nil, err
	}
	groups := groupAlike(subjects)
	if err := r.tryPods(ctx, groups, !c.clusterHidden); err != nil {
		return nil, err
	}
	return r.report(c.edits, groups, len(subjects)), nil
}

// assess returns all the workloads of the namespaces, in order.
func (r *run) assess(ctx context.Context, namespaces []*namespace) ([]*subject, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if len(namespaces) > fewNamespaces {
		all := bulk.New(r.Client)
		all.Prefetch(ctx, slices.Concat(workload.BuiltIn, []schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind("Pod"), corev1.SchemeGroupVersion.WithKind("LimitRange")})...)
		r.reader = all
	}
	found := make([][]*subject, len(namespaces))
	err := r.each(ctx, len(namespaces), "Reading namespaces", func(ctx context.Context, i int) (err error) {
		found[i], err = r.read(ctx, namespaces[i])
		return err
	})
	return slices.Concat(found...), err
}

// each does n pieces of work, several at once, and shows how far it has come.
func (r *run) each(ctx context.Context, n int, what string, work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i := range n {
		group.Go(func() error { return work(ctx, i) })
		if r.Progress != nil {
			r.Progress(fmt.Sprintf("%s: %d of %d", what, i+1, n))
		}
	}
	return group.Wait()
}

func (r *run) warn(warnings ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, warnings...)
}

// leaveOut notes a gap in the answer. The message has a %s for the namespaces.
func (r *run) leaveOut(message, namespace string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unread[message] = append(r.unread[message], namespace)
}

func (r *run) allWarnings() []string {
	warnings := slices.Clone(r.warnings)
	for message, namespaces := range r.unread {
		warnings = append(warnings, fmt.Sprintf(message, text.Some(slices.Compact(slices.Sorted(slices.Values(namespaces))), 3)))
	}
	return slices.Compact(slices.Sorted(slices.Values(warnings)))
}
