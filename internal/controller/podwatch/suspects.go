package podwatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

type suspectKey struct {
	kind          schema.GroupVersionKind
	name, version string
}

// suspects returns the controllers that an Event says were refused a pod. The cache has only their metadata, so each
// version of one is fetched, once.
func (p *pass) suspects(ctx context.Context) (suspects []triage.Suspect, errs error) {
	p.next.suspects = map[suspectKey]triage.Suspect{}
	for _, e := range p.Events.Refusals(p.namespace) {
		kind, accused := triage.Accused(e)
		name, metadata := client.ObjectKey{Namespace: p.namespace, Name: e.Name}, owners.Metadata(kind)
		if !accused || p.Client.Get(ctx, name, metadata) != nil {
			continue
		}
		key := suspectKey{kind, e.Name, metadata.ResourceVersion}
		if _, done := p.next.suspects[key]; done {
			continue
		}
		suspect, known := p.last.suspects[key]
		if !known {
			var err error
			if suspect, err = triage.ReadSuspect(ctx, p.Live, kind, name); err != nil {
				errs = errors.Join(errs, err)
				continue
			}
		}
		p.next.suspects[key] = suspect
	}
	return slices.SortedFunc(maps.Values(p.next.suspects), func(a, b triage.Suspect) int { return cmp.Compare(a.Ref.UID, b.Ref.UID) }), errs
}
