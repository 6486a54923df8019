package triage

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

func TestOldBarePodsDoNotCrowdAWorkloadOutOfTheSearch(t *testing.T) {
	var due []*Trouble
	for i := range MaxGroups + 3 {
		name := strconv.Itoa(i)
		due = append(due, &Trouble{Finding: &diagnose.Finding{Pod: name}, Subject: &kubepod.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}})
	}
	for _, young := range due[MaxGroups+1:] {
		young.Owner, young.Ancestors = "Deployment/web", owner.Ancestors{{OwnerReference: metav1.OwnerReference{Kind: "Deployment", Name: "web"}, Controls: true}}
	}
	within, excess := withinLimit(due)
	require.Equal(t, due[MaxGroups-1:MaxGroups+1], excess)
	require.Equal(t, due[MaxGroups+1:], within[MaxGroups-1:])

	_, excess = withinLimit(due[:MaxGroups])
	require.Empty(t, excess)
}
