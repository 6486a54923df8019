package operator

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	testingclock "k8s.io/utils/clock/testing"
)

type answer func() int

func (a answer) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: a(), Body: http.NoBody}, nil
}

func TestALeaderWritesOnlyWhileItsLeaseLasts(t *testing.T) {
	const lease, pod = "/apis/coordination.k8s.io/v1/namespaces/podsteward/leases/podsteward", "/api/v1/namespaces/shop/pods/web"
	clock := testingclock.NewFakeClock(time.Now())
	f := &fence{clock: clock, lease: 15 * time.Second}
	for _, step := range []struct {
		name         string
		after, takes time.Duration
		method, path string
		status       int
		want         error
	}{
		{name: "an election is lost", method: http.MethodPut, path: lease, status: http.StatusConflict},
		{name: "a replica that never led stores a report", after: time.Hour, method: http.MethodPut, path: pod},
		{name: "an election is won, slowly", takes: 5 * time.Second, method: http.MethodPut, path: lease, status: http.StatusOK},
		{name: "the leader acts", after: 9 * time.Second, method: http.MethodDelete, path: pod},
		{name: "the Lease counts from when it was asked for", after: time.Second, method: http.MethodDelete, path: pod, want: errLeaseLapsed},
		{name: "reading goes on", method: http.MethodGet, path: lease, status: http.StatusOK},
		{name: "another has the Lease", method: http.MethodPut, path: lease, status: http.StatusConflict},
		{name: "neither has renewed it", method: http.MethodPatch, path: pod, want: errLeaseLapsed},
		{name: "it is won again", method: http.MethodPut, path: lease, status: http.StatusOK},
		{name: "the leader acts again", method: http.MethodPost, path: pod},
	} {
		clock.Step(step.after)
		sent := false
		transport := f.wrap(answer(func() int {
			clock.Step(step.takes)
			sent = true
			return step.status
		}))
		_, err := transport.RoundTrip(httptest.NewRequestWithContext(t.Context(), step.method, step.path, nil)) //nolint:bodyclose // It has none.
		assert.Equal(t, step.want, err, step.name)
		assert.Equal(t, step.want == nil, sent, step.name)
	}
}
