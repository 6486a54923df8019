package ui

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/query"
	"github.com/podsteward/podsteward/internal/query/why"
)

const (
	readTimeout = 2 * time.Minute
	minPause    = 2 * time.Second
	// silentAfter is how long the cluster may take to say that a pod does not exist.
	silentAfter = 3500 * time.Millisecond
	// maxReadings bounds the memory, however many namespaces are looked at.
	maxReadings = 8
)

var errSilent = errors.New("the API server does not answer")

// state is what is known of a namespace, and how far that can be trusted.
type state struct {
	// Overview is nil until something has been read.
	*query.Overview
	// err is why it may be out of date. overdue means that it is only old, as when no page was open.
	err     error
	overdue bool
	// progress is set during the first reading.
	progress string
}

// readings has the last of each namespace. No request waits for one, and at most a quarter of the time goes on reading.
type readings struct {
	question why.Question
	lifetime context.Context

	mu          sync.Mutex
	byNamespace map[string]*reading
	// A long reading cannot be told from a cluster that hangs, so a small request goes beside it.
	pinged  time.Time
	pinging bool
	pingErr error
}

type reading struct {
	state
	// done and cancel are nil between readings.
	done        chan struct{}
	cancel      context.CancelFunc
	next, asked time.Time
	took        time.Duration
}

// get starts a reading if one is due, and waits for that until the context ends.
func (rs *readings) get(ctx context.Context, namespace string) state {
	r, done := rs.refresh(namespace)
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	s, now := r.state, rs.question.Clock.Now()
	if rs.pinging && now.Sub(rs.pinged) > silentAfter {
		rs.pingErr = errSilent
	}
	if rs.pingErr != nil {
		s.err = rs.pingErr
	}
	s.overdue = s.Overview != nil && !rs.question.Saved() && now.Sub(s.Now) > 6*r.took+5*minPause
	return s
}

func (rs *readings) refresh(namespace string) (*reading, chan struct{}) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	now, r := rs.question.Clock.Now(), rs.byNamespace[namespace]
	if r == nil {
		rs.makeRoom()
		r = &reading{}
		rs.byNamespace[namespace] = r
	}
	if r.asked = now; r.done == nil && !now.Before(r.next) && (r.Overview == nil || !rs.question.Saved()) {
		var ctx context.Context
		ctx, r.cancel = context.WithTimeout(rs.lifetime, readTimeout)
		r.done = make(chan struct{})
		go rs.read(ctx, r, namespace, r.Overview == nil && !rs.question.Saved())
	}
	if !rs.pinging && now.Sub(rs.pinged) >= time.Second && !rs.question.Saved() {
		rs.pinging, rs.pinged = true, now
		go rs.ping(namespace)
	}
	return r, r.done
}

func (rs *readings) makeRoom() {
	if len(rs.byNamespace) < maxReadings {
		return
	}
	oldest := slices.MinFunc(slices.Collect(maps.Keys(rs.byNamespace)), func(a, b string) int { return rs.byNamespace[a].asked.Compare(rs.byNamespace[b].asked) })
	if cancel := rs.byNamespace[oldest].cancel; cancel != nil {
		cancel()
	}
	delete(rs.byNamespace, oldest)
}

func (rs *readings) locked(change func()) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	change()
}

func (rs *readings) read(ctx context.Context, r *reading, namespace string, first bool) {
	q, clock := rs.question, rs.question.Clock
	q.Namespace, q.Progress = namespace, func(progress string) { rs.locked(func() { r.progress = progress }) }
	started := clock.Now()
	if first {
		if glance, err := query.Glance(ctx, q); err == nil {
			rs.locked(func() { r.Overview, r.err, r.took = glance, nil, readTimeout })
		}
	}
	overview, err := query.Status(ctx, q)
	rs.locked(func() {
		r.next = clock.Now().Add(minPause)
		if err == nil {
			r.took = clock.Since(started)
			r.Overview, r.next = overview, clock.Now().Add(max(3*r.took, minPause))
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			r.next, err = time.Time{}, r.err
		}
		r.cancel()
		close(r.done)
		r.err, r.progress, r.done, r.cancel = err, "", nil, nil
	})
}

// ping takes any word of the API server's on the pod for an answer, except that the credentials have expired.
func (rs *readings) ping(namespace string) {
	ctx, cancel := context.WithTimeout(rs.lifetime, silentAfter)
	defer cancel()
	err := rs.question.Reader.Get(ctx, client.ObjectKey{Namespace: cmp.Or(namespace, metav1.NamespaceDefault), Name: "podsteward-ui"}, &corev1.Pod{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		err = nil
	} else if ctx.Err() != nil {
		err = errSilent
	}
	rs.locked(func() {
		for _, r := range rs.byNamespace {
			// One that began while the cluster hung may wait for long, and its time would set the next pause.
			if err == nil && rs.pingErr != nil && r.cancel != nil && r.Overview != nil && !r.Partial {
				r.cancel()
			}
		}
		rs.pinging, rs.pingErr = false, err
	})
}
