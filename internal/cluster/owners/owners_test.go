package owners

import (
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

func holding(objects ...client.Object) client.Reader {
	return fake.NewClientBuilder().WithObjects(objects...).Build()
}

// A real API server cannot be made to keep the cache behind, so this takes two fakes.
func TestOwnerThatTheCacheLacksIsReadFromTheServer(t *testing.T) {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "d"}}
	replicaSet := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: "web-1", UID: "new", OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(workload.Deployment, deployment)},
	}}
	namesake := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web-1", UID: "old"}}
	pod := &metav1.ObjectMeta{Namespace: "shop", OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(workload.ReplicaSet, replicaSet)}}

	for name, cached := range map[string]client.Reader{"absent": holding(deployment), "an earlier one of that name": holding(deployment, namesake)} {
		require.Equal(t, "Deployment/web", NewReader(cached, holding(replicaSet)).Of(t.Context(), pod).WorkloadName(pod), name)
	}
	require.ErrorIs(t, NewReader(holding(), holding(namesake)).Of(t.Context(), pod)[0].Err, owner.ErrGone)
}
