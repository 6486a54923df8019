package evidence

import (
	"context"
	"time"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// Open returns the source for a search for roots that starts from no trouble. It reads the pods of a namespace only if
// the search leads there.
func Open(ctx context.Context, scope Scope, now time.Time, warnings *Warnings, options Options) *Cluster {
	var cluster *Cluster
	options.Evidence = func(name string) *triage.Evidence {
		e, err := (&Snapshot{Scope: scope}).other(ctx, name, now)
		cluster.warn(err, "Pod")
		return e
	}
	cluster = NewCluster(ctx, scope.Reader, warnings, options)
	return cluster
}
