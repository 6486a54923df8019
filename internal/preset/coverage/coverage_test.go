package coverage

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestResultCountsActivePodsAndListsThoseOfNote(t *testing.T) {
	conflicts := preset.Conflicts{{Preset: "p", Field: "env[A]", Resolution: preset.Kept}}
	var r Result
	for name, verdict := range map[string]preset.Verdict{
		"current": {State: preset.Current}, "kept": {State: preset.Current, Conflicts: conflicts}, "missed": {State: preset.Missed},
		"outdated": {State: preset.Outdated}, "conflicting": {State: preset.Conflicting, Conflicts: conflicts},
	} {
		r.Add(&kubepod.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}, verdict)
		r.Add(&kubepod.Pod{Phase: corev1.PodSucceeded}, verdict)
	}
	require.Equal(t, v1.PodCounts{Current: 2, Missed: 1, Outdated: 1, Conflicting: 1}, r.Counts)
	require.Len(t, r.Pods, 4)
	conflicted := r.Conflicted()
	require.Equal(t, []string{"conflicting", "kept"}, []string{conflicted[0].Name, conflicted[1].Name})
	require.Equal(t, []v1.WorkloadConflict{{Field: "env[A]", With: "the pod", Resolution: "Kept", Pods: 2}}, ListConflicts(conflicted))
}

func TestAFullListOfConflictsGoesOnCounting(t *testing.T) {
	var pods []Pod
	for i := range 60 {
		pods = append(pods, Pod{Pod: &kubepod.Pod{}, Workload: strconv.Itoa(i % 30), Verdict: preset.Verdict{Conflicts: preset.Conflicts{{Field: "f"}}}})
	}
	listed := ListConflicts(pods)
	require.Len(t, listed, maxListedConflicts)
	require.EqualValues(t, 2, listed[maxListedConflicts-1].Pods)
}
