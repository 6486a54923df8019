package state

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

func TestSubscribersHearOfEachChangeButNotOfTheFirstList(t *testing.T) {
	pod := func(name, version string, phase corev1.PodPhase) *kubepod.Pod {
		return &kubepod.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "of-" + name, Name: name, ResourceVersion: version}, Phase: phase}
	}
	pods := &Pods{store: newPodStore()}
	var heard []string
	pods.store.subscribe(func(p *kubepod.Pod) {
		pods.In(p.Namespace) // A subscriber may read.
		heard = append(heard, p.Name+p.ResourceVersion)
	})
	for _, step := range []struct {
		name   string
		change func(*podStore)
		want   []string
	}{
		{"the first list", func(s *podStore) { s.Replace([]*kubepod.Pod{pod("a", "1", ""), pod("b", "1", ""), pod("c", "1", "")}) }, nil},
		{"a change to what is not kept", func(s *podStore) { s.Put(pod("a", "2", "")) }, nil},
		{"a change", func(s *podStore) { s.Put(pod("a", "3", corev1.PodFailed)) }, []string{"a2", "a3"}},
		{"a new pod", func(s *podStore) { s.Put(pod("d", "4", "")) }, []string{"d4"}},
		{"a list after a gap", func(s *podStore) {
			s.Replace([]*kubepod.Pod{pod("a", "5", corev1.PodFailed), pod("b", "6", corev1.PodFailed), pod("d", "4", ""), pod("e", "7", "")})
		}, []string{"b1", "b6", "e7", "c1"}},
		{"a deletion", func(s *podStore) { s.Delete(pod("d", "8", "")) }, []string{"d8"}},
	} {
		heard = nil
		step.change(pods.store)
		require.Equal(t, step.want, heard, step.name)
	}
	require.NoError(t, pods.WaitForSync(t.Context()))
	require.ElementsMatch(t, []string{"of-a", "of-b", "of-e"}, pods.Namespaces())
	require.Equal(t, "5", pods.Get("of-a", "a").ResourceVersion)
	require.Nil(t, pods.Get("of-c", "c"))
}
