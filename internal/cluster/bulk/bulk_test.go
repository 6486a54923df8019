package bulk

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// server counts requests, and may refuse lists of all namespaces.
type server struct {
	client.Client
	requests atomic.Int32
	tenant   bool
}

func (s *server) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	s.requests.Add(1)
	return s.Client.Get(ctx, key, into)
}

func (s *server) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	s.requests.Add(1)
	if s.tenant && (&client.ListOptions{}).ApplyOptions(options).Namespace == "" {
		return apierrors.NewForbidden(appsv1.Resource("deployments"), "", errors.New("no"))
	}
	return s.Client.List(ctx, into, options...)
}

func deployment(namespace, name, note string) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": name}, Annotations: map[string]string{"note": note}},
		Spec:       appsv1.DeploymentSpec{Paused: true},
	}
}

func prefetched(t *testing.T, s *server, objects ...client.Object) *Reader {
	t.Helper()
	s.Client = fake.NewClientBuilder().WithObjects(objects...).Build()
	r := New(s)
	r.Prefetch(t.Context(), workload.Deployment)
	r.shelfFor(workload.Deployment)
	s.requests.Store(0)
	return r
}

func names(t *testing.T, from client.Reader, options ...client.ListOption) (found []string) {
	t.Helper()
	require.NoError(t, list.Each(t.Context(), from, &appsv1.DeploymentList{}, func(d *appsv1.Deployment) error {
		found = append(found, d.Name)
		return nil
	}, options...))
	return found
}

func TestAPrefetchedKindTakesNoMoreRequests(t *testing.T) {
	s, objects := &server{}, []client.Object{deployment("shop", "web", "")}
	for i := range 600 {
		objects = append(objects, deployment("many", fmt.Sprint("d", i), ""))
	}
	r := prefetched(t, s, objects...)
	typed, partial, loose := &appsv1.Deployment{}, owners.Metadata(workload.Deployment), &unstructured.Unstructured{}
	loose.SetGroupVersionKind(workload.Deployment)
	for _, into := range []client.Object{typed, partial, loose} {
		require.NoError(t, r.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "web"}, into))
		require.Equal(t, "web", into.GetLabels()["app"])
	}
	require.True(t, typed.Spec.Paused)
	require.Equal(t, workload.Deployment, loose.GroupVersionKind())
	require.Equal(t, []string{"web"}, names(t, r, client.InNamespace("shop")))
	require.Empty(t, names(t, r, client.InNamespace("none")))
	all := names(t, r)
	require.Zero(t, s.requests.Load())
	require.Equal(t, names(t, s), all)
}

func TestWhatTheListLacksIsAskedFor(t *testing.T) {
	s := &server{}
	r := prefetched(t, s, deployment("shop", "web", ""))
	require.NoError(t, s.Create(t.Context(), deployment("shop", "newer", "")))
	require.NoError(t, r.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "newer"}, &appsv1.Deployment{}))
	require.True(t, apierrors.IsNotFound(r.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "web"}, &appsv1.StatefulSet{})))
	require.Equal(t, []string{"newer"}, names(t, r, client.MatchingLabels{"app": "newer"}))
}

func TestAKindThatCannotBeKeptIsListedAsAsked(t *testing.T) {
	for name, r := range map[string]*Reader{
		"forbidden": prefetched(t, &server{tenant: true}, deployment("shop", "web", "")),
		"too large": prefetched(t, &server{}, deployment("a", "large", strings.Repeat("x", maxBytes)), deployment("shop", "web", "")),
	} {
		require.Equal(t, []string{"web"}, names(t, r, client.InNamespace("shop")), name)
	}
}
