package probe

import (
	"context"
	"crypto/tls"
	"net/http/httptrace"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
)

type phase int

const (
	resolving phase = iota
	connecting
	handshaking
	waiting
	phases
)

// A stopwatch adds up the phases of a call. The dialer tries addresses side by side, and goes on after a timeout.
type stopwatch struct {
	clock clock.PassiveClock

	mu        sync.Mutex
	started   [phases]time.Time
	took      [phases]time.Duration
	connected bool
}

func (s *stopwatch) start(p phase) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.started[p].IsZero() {
		s.started[p] = s.clock.Now()
	}
}

func (s *stopwatch) stop(p phase) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.started[p].IsZero() {
		s.took[p], s.started[p] = s.took[p]+s.clock.Since(s.started[p]), time.Time{}
	}
}

func (s *stopwatch) setConnected(connected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connected, s.started[handshaking] = connected, time.Time{}
}

// trace works for a plain dialer too.
func (s *stopwatch) trace(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:  func(string) { s.setConnected(false) },
		DNSStart: func(httptrace.DNSStartInfo) { s.start(resolving) },
		DNSDone:  func(httptrace.DNSDoneInfo) { s.stop(resolving) },
		ConnectStart: func(network, _ string) {
			if network == "tcp" {
				s.start(connecting)
			}
		},
		ConnectDone: func(network, _ string, err error) {
			if network == "tcp" && err == nil {
				s.stop(connecting)
				s.setConnected(true)
				// A TLS dialer has no hook for this.
				s.start(handshaking)
			}
		},
		TLSHandshakeDone:     func(tls.ConnectionState, error) { s.stop(handshaking) },
		GotConn:              func(httptrace.GotConnInfo) { s.start(waiting) },
		GotFirstResponseByte: func() { s.stop(waiting) },
	})
}

// read returns the phases that have ended, and whether the last host took the connection.
func (s *stopwatch) read() (timings v1.Timings, connected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	of := func(p phase) metav1.Duration { return metav1.Duration{Duration: s.took[p].Round(time.Microsecond)} }
	return v1.Timings{DNS: of(resolving), Connect: of(connecting), TLS: of(handshaking), FirstByte: of(waiting)}, s.connected
}
