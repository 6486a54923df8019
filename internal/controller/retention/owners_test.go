package retention

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// build is a custom owner, which no watch reports on.
type build struct {
	client.Reader
	phase  string
	parent []metav1.OwnerReference
	reads  int
}

func (b *build) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	b.reads++
	into.SetUID(types.UID(key.Name))
	if key.Name == "build" {
		into.SetOwnerReferences(b.parent)
	}
	if loose, whole := into.(*unstructured.Unstructured); whole {
		loose.Object["status"] = map[string]any{"phase": b.phase}
	}
	return nil
}

func ownedBy(name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Build", Name: name, UID: types.UID(name), Controller: new(true)}}
}

func TestCountingGoesByMemoryAndARemovalDoesNot(t *testing.T) {
	for name, c := range map[string]struct {
		change    func(*build)
		confirmed bool
	}{
		"nothing has changed":        {func(*build) {}, true},
		"the owner is run again":     {func(b *build) { b.phase = "Running" }, false},
		"the owner has been adopted": {func(b *build) { b.parent = ownedBy("pipeline") }, false},
	} {
		cluster, clock := &build{phase: "Complete"}, clocktesting.NewFakeClock(time.Unix(1000, 0))
		m := &ownerMemory{live: cluster, clock: clock, traced: cache.NewExpiringWithClock(clock), answers: cache.NewExpiringWithClock(clock)}
		pod := &kubepod.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", UID: "pod", OwnerReferences: ownedBy("build")}}
		for range 20 {
			// A new reader is one whose own short memory has run out.
			m.ancestors = owners.NewReader(nil, cluster)
			counting := m.forCounting(t.Context())
			done, err := counting.Done(pod.Namespace, counting.Of(pod))
			require.NoError(t, err)
			require.True(t, done)
			clock.Step(time.Minute)
		}
		require.Equal(t, 2, cluster.reads, "once for its owners, and once for its status")

		c.change(cluster)
		require.Equal(t, c.confirmed, m.confirm(t.Context(), pod), name)
	}
}
