package runner

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check/resident"
)

const byRunner = "runner"

// IndexChecks prepares a cache for ChecksOf.
func IndexChecks(ctx context.Context, cache client.FieldIndexer) error {
	return cache.IndexField(ctx, &v1.SyntheticCheck{}, byRunner, func(object client.Object) []string {
		c, _ := object.(*v1.SyntheticCheck)
		if key := resident.Key(c); key != "" {
			return []string{key}
		}
		return nil
	})
}

// ChecksOf returns those that share a resident runner. They are the cache's own, and must not be changed.
func ChecksOf(ctx context.Context, cache client.Reader, namespace, key string) ([]v1.SyntheticCheck, error) {
	var checks v1.SyntheticCheckList
	err := cache.List(ctx, &checks, client.InNamespace(namespace), client.MatchingFields{byRunner: key}, client.UnsafeDisableDeepCopy)
	return checks.Items, err
}
