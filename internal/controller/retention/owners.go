package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/ownership/retention"
)

// Every reconcile counts all finished pods and removes a few. To read all their owners each time would take requests
// by the square of the pods, so counting goes by remembered answers, and only the few are checked again.

// rememberFor is how long an answer is good for counting, unless a watch shows that its owner has changed.
const rememberFor = 30 * time.Minute

type ownerMemory struct {
	cached, live client.Reader
	ancestors    *owners.Reader
	clock        clock.PassiveClock
	// traced has the ancestors of the pods with an owner that is not watched, and answers says whether owners have ended.
	traced, answers *cache.Expiring
}

type answer struct {
	ended bool
	// version is empty for a kind that is not watched.
	version string
	time    time.Time
}

// forCounting spares requests.
func (m *ownerMemory) forCounting(ctx context.Context) retention.Owners {
	return retention.Owners{
		Of: func(pod *kubepod.Pod) owner.Ancestors {
			remembered, _ := m.traced.Get(pod.UID)
			if known, ok := remembered.(trace); ok && known.version == pod.ResourceVersion {
				return known.ancestors
			}
			return m.trace(ctx, pod)
		},
		Ended: func(namespace string, a owner.Ancestor) (bool, error) {
			return m.ended(ctx, namespace, a, func(known answer) bool {
				return known.version == m.version(ctx, namespace, a) && (known.ended || known.version != "")
			})
		},
	}
}

// confirm reports whether the owners of a pod are still as they were when it was counted, and still done with it.
// Even one that has ended may be run again.
func (m *ownerMemory) confirm(ctx context.Context, pod *kubepod.Pod) bool {
	counted, fresh := m.forCounting(ctx).Of(pod), m.trace(ctx, pod)
	done, _ := retention.Owners{Ended: func(namespace string, a owner.Ancestor) (bool, error) {
		return m.ended(ctx, namespace, a, func(answer) bool { return false })
	}}.Done(pod.Namespace, fresh)
	return done && slices.EqualFunc(counted, fresh, func(a, b owner.Ancestor) bool { return a.UID == b.UID && a.Controls == b.Controls })
}

type trace struct {
	ancestors owner.Ancestors
	version   string
}

func (m *ownerMemory) trace(ctx context.Context, pod *kubepod.Pod) owner.Ancestors {
	ancestors := m.ancestors.Of(ctx, &pod.ObjectMeta)
	custom := slices.ContainsFunc(ancestors, func(a owner.Ancestor) bool { return !workload.IsBuiltIn(a.GroupKind()) })
	if custom && !slices.ContainsFunc(ancestors, func(a owner.Ancestor) bool { return a.Err != nil }) {
		m.traced.Set(pod.UID, trace{ancestors, pod.ResourceVersion}, rememberFor)
	} else {
		m.traced.Delete(pod.UID)
	}
	return ancestors
}

// ended takes an answer that is recent, or that still holds by the caller's judgement.
func (m *ownerMemory) ended(ctx context.Context, namespace string, a owner.Ancestor, holds func(answer) bool) (bool, error) {
	remembered, _ := m.answers.Get(a.UID)
	if known, ok := remembered.(answer); ok && (m.clock.Since(known.time) < retention.AskAgainAfter || holds(known)) {
		return known.ended, nil
	}
	version := m.version(ctx, namespace, a)
	status, err := owners.ReadStatus(ctx, m.live, schema.FromAPIVersionAndKind(a.APIVersion, a.Kind), client.ObjectKey{Namespace: namespace, Name: a.Name})
	if err != nil {
		m.answers.Delete(a.UID)
		return false, fmt.Errorf("their owner %s in %s could not be read: %w", a, namespace, err)
	}
	ended := status.Metadata.UID == a.UID && status.Ending() != ""
	m.answers.Set(a.UID, answer{ended, version, m.clock.Now()}, rememberFor)
	return ended, nil
}

func (m *ownerMemory) version(ctx context.Context, namespace string, a owner.Ancestor) string {
	metadata := owners.Metadata(schema.FromAPIVersionAndKind(a.APIVersion, a.Kind))
	if slices.Contains(owners.Watched, metadata.GroupVersionKind()) {
		// One that the cache lacks has no version.
		_ = m.cached.Get(ctx, client.ObjectKey{Namespace: namespace, Name: a.Name}, metadata)
	}
	return metadata.ResourceVersion
}
