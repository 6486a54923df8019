package rollouts

import (
	"cmp"
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	kubeworkload "github.com/podsteward/podsteward/internal/kube/workload"
)

// shifting shows one rollout for some requests and another from then on, as a leader sees it that was frozen meanwhile.
type shifting struct {
	before, after *Rollout
	requests      int
}

func (s *shifting) now() *Rollout {
	if s.requests--; s.requests >= 0 {
		return s.before
	}
	return s.after
}

func (s *shifting) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	d, _ := into.(*appsv1.Deployment)
	stored, _ := s.now().Workload.Object().(*appsv1.Deployment)
	stored.DeepCopyInto(d)
	return nil
}

func (s *shifting) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	rollout := s.now()
	switch list := into.(type) {
	case *v1.HookRunList:
		list.Items = []v1.HookRun{*cmp.Or(rollout.Latest(), rollout.NewRun(nil))}
	case *appsv1.ReplicaSetList:
		d, _ := rollout.Workload.(*deployment.Workload)
		for _, set := range d.Sets {
			list.Items = append(list.Items, *set)
		}
	}
	return nil
}

func TestReadNeverPairsADeploymentWithTheRunsOfALaterOne(t *testing.T) {
	rollout := func(uid types.UID, generation int64, image string) *Rollout {
		d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: uid, Generation: generation}}
		d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: image}}
		workload := deployment.New(d, nil)
		return &Rollout{hook.NewRollout(workload, nil), workload}
	}
	for name, after := range map[string]*Rollout{"edited": rollout("a", 2, "web:2"), "replaced": rollout("b", 1, "web:2")} {
		t.Run(name, func(t *testing.T) {
			for requests := range 6 {
				read, err := Read(t.Context(), &shifting{rollout("a", 1, "web:1"), after, requests}, kubeworkload.Deployment, client.ObjectKey{Name: "web"})
				require.NoError(t, err)
				assert.NotNil(t, read.Current(), "with the change after %d requests", requests)
			}
		})
	}
}

func TestReadNeverPairsARunWithTheReplicaSetsOfItsLaterRevert(t *testing.T) {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "a"}}
	rollout := func(version string) *Rollout {
		owners := []metav1.OwnerReference{*metav1.NewControllerRef(d, kubeworkload.Deployment)}
		workload := deployment.New(d, []appsv1.ReplicaSet{{ObjectMeta: metav1.ObjectMeta{OwnerReferences: owners, ResourceVersion: version}}})
		run := hook.NewRollout(workload, nil).NewRun(nil)
		run.ResourceVersion = version
		return &Rollout{hook.NewRollout(workload, []v1.HookRun{*run}), workload}
	}
	for requests := range 6 {
		read, err := Read(t.Context(), &shifting{rollout("1"), rollout("2"), requests}, kubeworkload.Deployment, client.ObjectKey{Name: "web"})
		require.NoError(t, err)
		sets, _ := read.Workload.(*deployment.Workload)
		assert.Equal(t, sets.Sets[0].ResourceVersion, read.Latest().ResourceVersion, "with the change after %d requests", requests)
	}
}
