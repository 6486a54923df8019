package operator

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/utils/clock"
)

var errLeaseLapsed = errors.New("this replica's Lease has run out, so another may be leading")

// A fence stops the writes of a leader whose Lease has run out. One that was frozen, as when its virtual machine is moved,
// would otherwise go on beside the next leader until it has given up renewing.
type fence struct {
	clock clock.PassiveClock
	lease time.Duration
	// renewed is when the last write to the Lease that succeeded was sent. It is nil in a replica that has never led.
	renewed atomic.Pointer[time.Time]
}

func newFence(lease time.Duration) *fence {
	return &fence{clock: clock.RealClock{}, lease: lease} //nolint:forbidigo // Leader election takes no other.
}

// wrap is a transport.WrapperFunc.
func (f *fence) wrap(next http.RoundTripper) http.RoundTripper { return fenced{f, next} }

type fenced struct {
	*fence
	next http.RoundTripper
}

func (f fenced) RoundTrip(request *http.Request) (*http.Response, error) {
	switch now, renewed := f.clock.Now(), f.renewed.Load(); {
	case request.Method == http.MethodGet:
	case strings.Contains(request.URL.Path, "/apis/coordination.k8s.io/"):
		response, err := f.next.RoundTrip(request)
		if err == nil && response.StatusCode < http.StatusMultipleChoices {
			f.renewed.Store(&now)
		}
		return response, err
	case renewed != nil && now.Sub(*renewed) >= f.lease:
		if request.Body != nil {
			_ = request.Body.Close() // A RoundTripper must.
		}
		return nil, errLeaseLapsed
	}
	return f.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the transport.
func (f fenced) WrappedRoundTripper() http.RoundTripper { return f.next }
