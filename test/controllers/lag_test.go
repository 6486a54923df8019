package controllers

import (
	"io"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"testing"
)

// stalled has a channel for each resource whose watch is stalled, which is closed when it may go on.
var stalled sync.Map

// stallWatch keeps the operator's cache of a resource as it is until the test ends. Its other requests work.
func stallWatch(t *testing.T, resource string) {
	resume := make(chan struct{})
	stalled.Store(resource, resume)
	t.Cleanup(func() { stalled.Delete(resource); close(resume) })
}

var observer atomic.Pointer[func(*http.Request) error]

// observe is given each request of the operator until the test ends. It may hold one up, or fail it.
func observe(t *testing.T, see func(*http.Request) error) {
	observer.Store(&see)
	t.Cleanup(func() { observer.Store(nil) })
}

type lagging struct{ next http.RoundTripper }

func (l lagging) RoundTrip(request *http.Request) (*http.Response, error) {
	if see := observer.Load(); see != nil {
		if err := (*see)(request); err != nil {
			return nil, err
		}
	}
	response, err := l.next.RoundTrip(request)
	if err == nil && request.URL.Query().Has("watch") {
		response.Body = laggingWatch{response.Body, path.Base(request.URL.Path)}
	}
	return response, err
}

type laggingWatch struct {
	io.ReadCloser
	resource string
}

func (w laggingWatch) Read(into []byte) (int, error) {
	n, err := w.ReadCloser.Read(into)
	if resume, ok := stalled.Load(w.resource); ok {
		<-resume.(chan struct{})
	}
	return n, err
}
