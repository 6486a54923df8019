package ui

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/query/why"
)

func get(t *testing.T, s *Server, method, url string) (int, string) {
	t.Helper()
	recorder := httptest.NewRecorder()
	s.Handler().ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), method, url, nil))
	return recorder.Code, recorder.Body.String()
}

func stuckPods(t *testing.T, n int) *Server {
	t.Helper()
	var pods strings.Builder
	for i := range n {
		fmt.Fprintf(&pods, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "p%04d"},
			"status": {"phase": "Failed", "reason": "Evicted", "message": "<script>alert(1)</script>"}}`, i)
	}
	objects, err := manifest.Parse("pods", []byte(pods.String()))
	require.NoError(t, err)
	return &Server{Question: why.Question{Scope: evidence.Scope{Reader: dump.New(objects, scheme.New())}, Clock: clock.RealClock{}}}
}

func TestThousandsOfStuckPodsComeAPageAtATime(t *testing.T) {
	s := stuckPods(t, 5000)
	status, page := get(t, s, http.MethodGet, "http://localhost:1/?page=100")
	require.Equal(t, http.StatusOK, status, page)
	require.Equal(t, pageSize, strings.Count(page, "<details"))
	require.Contains(t, page, "Pod/p4999")
	require.Contains(t, page, "5000 problems")
	require.Contains(t, page, "&lt;script&gt;alert")
	require.NotContains(t, page, "<script>alert")

	_, page = get(t, s, http.MethodGet, "http://localhost:1/?namespace=other")
	require.Contains(t, page, "No pod is stuck")
}

type unreachable struct{ client.Reader }

func (unreachable) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.New("connection refused")
}

func TestWhatCannotBeShownIsSaid(t *testing.T) {
	s := &Server{Question: why.Question{Scope: evidence.Scope{Reader: unreachable{}}, Clock: clock.RealClock{}}}
	for request, want := range map[string]string{
		"GET http://127.0.0.1:1/":                      "502 connection refused",
		"GET http://127.0.0.1:1/?namespace=../secrets": "400 is not the name of a namespace",
		"GET http://[::1]:1/owners?object=web":         "502 such as deploy/web",
		"GET http://localhost.example.com:1/":          "403 answers only as",
		"POST http://127.0.0.1:1/":                     "405 Method Not Allowed",
	} {
		method, url, _ := strings.Cut(request, " ")
		status, page := get(t, s, method, url)
		require.Equal(t, want[:3], fmt.Sprint(status), request)
		require.Contains(t, page, want[4:])
	}
}
