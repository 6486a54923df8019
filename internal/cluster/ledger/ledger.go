// Package ledger keeps repair's ledger in a ConfigMap, and that of incidents in another.
package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/preset/repair"
)

// entry holds the ledger as JSON. Later releases must go on reading it.
const entry = "ledger.json"

// Store names the ConfigMap.
type Store struct {
	Client client.Client
	Key    types.NamespacedName
}

// Stored is a ledger as it was read.
type Stored struct {
	*repair.Ledger
	client    client.Writer
	configMap corev1.ConfigMap
}

// Read returns the ledger.
func (s *Store) Read(ctx context.Context) (*Stored, error) {
	stored := &Stored{client: s.Client}
	err := s.Client.Get(ctx, s.Key, &stored.configMap)
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s, which helm upgrade restores: %w", s.Key, err)
	}
	if stored.Ledger, err = repair.DecodeLedger(stored.configMap.Data[entry]); err != nil {
		return nil, fmt.Errorf("%s in ConfigMap %s is damaged; remove that entry to start afresh: %w", entry, s.Key, err)
	}
	return stored, nil
}

// Save writes the ledger if it has changed. It requires the version that was read, so even two leaders could not
// exceed a limit between them.
func (s *Stored) Save(ctx context.Context) error {
	encoded, err := s.Encode()
	if err == nil && encoded != cmp.Or(s.configMap.Data[entry], "{}") {
		s.configMap.Data = map[string]string{entry: encoded}
		err = s.client.Update(ctx, &s.configMap)
	}
	if err != nil {
		return fmt.Errorf("the repair ledger could not be written: %w", err)
	}
	return nil
}

// IsClear reports whether a ConfigMap holds a readable ledger without halts.
func IsClear(configMap *corev1.ConfigMap) bool {
	l, err := repair.DecodeLedger(configMap.Data[entry])
	return err == nil && !slices.ContainsFunc(slices.Collect(maps.Values(l.Workloads)), func(r repair.Record) bool { return len(r.Halts) > 0 })
}
