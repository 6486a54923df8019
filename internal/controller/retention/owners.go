package retention

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// askAgainAfter is how long an owner's answer is good for. Even one that has ended may be run again.
const askAgainAfter = 10 * time.Second

// owners knows whether they still need their finished pods.
type ownerStates struct {
	live  client.Reader
	ended *cache.Expiring
}

func newOwners(live client.Reader) *ownerStates {
	return &ownerStates{live: live, ended: cache.NewExpiring()}
}

// done reports whether all of a pod's ancestors are sure to be done with it.
func (o *ownerStates) done(ctx context.Context, namespace string, ancestors owner.Ancestors) (bool, error) {
	// Above a controller that replaces its pods, nothing waits for one that has finished.
	replaced := false
	for _, a := range ancestors {
		switch kind := a.GroupKind(); {
		case a.Err != nil:
			return false, fmt.Errorf("their owner %s in %s is unknown: %w", a, namespace, a.Err)
		case workload.IsBuiltIn(kind) && kind != workload.Job.GroupKind():
			replaced = replaced || a.Controls
		case replaced && a.Controls:
		default:
			if ended, err := o.hasEnded(ctx, namespace, a); !ended {
				return false, err
			}
		}
	}
	return true, nil
}

func (o *ownerStates) hasEnded(ctx context.Context, namespace string, a owner.Ancestor) (bool, error) {
	if known, ok := o.ended.Get(a.UID); ok {
		return known == true, nil
	}
	s, err := owners.ReadStatus(ctx, o.live, schema.FromAPIVersionAndKind(a.APIVersion, a.Kind), client.ObjectKey{Namespace: namespace, Name: a.Name})
	if err != nil {
		return false, fmt.Errorf("their owner %s in %s could not be read: %w", a, namespace, err)
	}
	ended := s.Metadata.UID == a.UID && s.Ending() != ""
	o.ended.Set(a.UID, ended, askAgainAfter)
	return ended, nil
}
