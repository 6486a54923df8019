package probe

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
)

const (
	// askEvery is how soon a runner hears of an edit or a request.
	askEvery = 2 * time.Second
	// gather lets the news of checks that run together go in one message.
	gather = 100 * time.Millisecond
	// lastWords is the time for the last reports, within the pod's grace period.
	lastWords = 4 * time.Second
	// hungAfter is longer than any run or exchange may take.
	hungAfter = 2 * check.NetworkTimeout
)

// Resident is a runner that stays. The decisions are package resident's.
type Resident struct {
	Clock clock.WithDelayedExecution
	Log   *slog.Logger
	// Probe runs a check once, and Exchange talks to the operator.
	Probe    func(context.Context, resident.Assignment) check.Result
	Exchange func(context.Context, resident.Message) (resident.Orders, error)

	mu        sync.Mutex
	duties    map[types.UID]*duty
	revision  string
	exchanged time.Time
	news      chan struct{}
}

// A duty has a timer while it waits, and a goroutine only while it runs.
type duty struct {
	resident.Duty
	timer   clock.Timer
	running time.Time
}

// Run returns when the context has ended and the last results are sent.
func (r *Resident) Run(ctx context.Context) {
	r.mu.Lock()
	r.duties, r.news, r.exchanged = map[types.UID]*duty{}, make(chan struct{}, 1), r.Clock.Now()
	r.mu.Unlock()
	for failing := false; ctx.Err() == nil; {
		more, err := r.exchange(ctx, false)
		if err != nil && !failing && ctx.Err() == nil {
			r.Log.Error("Cannot reach the operator; the checks go on, and their results are kept", "error", err)
		} else if err == nil && failing {
			r.Log.Info("The operator answers again")
		}
		news := r.news
		if failing = err != nil; failing {
			news = nil
		} else if more {
			continue
		}
		timer := r.Clock.NewTimer(askEvery)
		select {
		case <-ctx.Done():
		case <-timer.C():
		case <-news:
			r.Clock.Sleep(gather)
		}
		timer.Stop()
	}

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
	defer cancel()
	for more := true; more; {
		more, _ = r.exchange(last, true)
	}
}

// exchange sends what is owed, the news first, and takes new orders. It reports whether more is owed.
func (r *Resident) exchange(ctx context.Context, ending bool) (more bool, err error) {
	r.mu.Lock()
	message, now := resident.Message{Revision: r.revision}, r.Clock.Now()
	for _, urgent := range []bool{true, false} {
		for _, d := range r.duties {
			if d.Urgent() == urgent && d.Owes(now, ending) {
				if more = len(message.Reports) == resident.MaxReports; !more {
					message.Reports = append(message.Reports, d.Report())
				}
			}
		}
	}
	r.mu.Unlock()

	orders, err := r.Exchange(ctx, message)

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.exchanged = r.Clock.Now(); err != nil {
		return false, err
	}
	for _, report := range message.Reports {
		r.duties[report.UID].Stored(report, r.exchanged)
	}
	if orders.Revision != r.revision && !ending {
		r.follow(ctx, orders)
	}
	return more, nil
}

func (r *Resident) follow(ctx context.Context, orders resident.Orders) {
	before := r.duties
	r.duties, r.revision = make(map[types.UID]*duty, len(orders.Assignments)), orders.Revision
	for _, a := range orders.Assignments {
		d := before[a.UID]
		if d == nil {
			d = &duty{}
		}
		r.duties[a.UID] = d
		if d.Generation != a.Generation || d.Request != a.Request {
			d.Assign(a)
			r.schedule(ctx, d)
		}
	}
	for uid, d := range before {
		if r.duties[uid] == nil && d.timer != nil {
			d.timer.Stop()
		}
	}
	if len(before) != len(r.duties) {
		r.Log.Info("The checks have changed", "checks", len(r.duties))
	}
}

// schedule leaves a check that is running to its run, so that runs never overlap.
func (r *Resident) schedule(ctx context.Context, d *duty) {
	if d.timer != nil {
		d.timer.Stop()
	}
	now := r.Clock.Now()
	if next := d.Next(now); d.running.IsZero() && !next.IsZero() {
		d.timer = r.Clock.AfterFunc(next.Sub(now), func() { r.run(ctx, d) })
	}
}

func (r *Resident) run(ctx context.Context, d *duty) {
	r.mu.Lock()
	start := r.Clock.Now()
	// A timer may have fired just as it was stopped, or before a clock that was set back got there.
	if next := d.Next(start); r.duties[d.UID] != d || !d.running.IsZero() || next.IsZero() || next.After(start) || ctx.Err() != nil {
		if r.duties[d.UID] == d && ctx.Err() == nil {
			r.schedule(ctx, d)
		}
		r.mu.Unlock()
		return
	}
	run, assignment := resident.Run{Start: metav1.NewMicroTime(start.Truncate(time.Microsecond)), Request: d.Begin(start)}, d.Assignment
	d.running = start
	r.mu.Unlock()

	run.Result = r.Probe(ctx, assignment)
	run.Duration = r.Clock.Since(start).Round(100 * time.Microsecond)

	r.mu.Lock()
	defer r.mu.Unlock()
	// A run that was cut short says nothing of its target.
	if d.running = (time.Time{}); ctx.Err() != nil {
		return
	}
	d.End(run)
	r.schedule(ctx, d)
	if d.Urgent() {
		select {
		case r.news <- struct{}{}:
		default:
		}
	}
}

// ServeHTTP answers the liveness probe. An operator that is down is no reason to restart.
func (r *Resident) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hung := !r.exchanged.IsZero() && r.Clock.Since(r.exchanged) > hungAfter
	for _, d := range r.duties {
		hung = hung || (!d.running.IsZero() && r.Clock.Since(d.running) > hungAfter)
	}
	if hung {
		http.Error(w, "the runner has hung", http.StatusServiceUnavailable)
	}
}
