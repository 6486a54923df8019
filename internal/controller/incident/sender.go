package incident

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/publish/notify"
)

// A sender serves one receiver, so that one which is slow holds up nothing else.
type sender struct {
	receiver notify.Receiver
	book     *book
	clock    clock.Clock
}

func (s *sender) run(ctx context.Context) error {
	name, news := s.receiver.Name(), s.book.news[s.receiver.Name()]
	select {
	case <-ctx.Done():
	case <-news:
	}
	var pace incident.Pace
	for ctx.Err() == nil {
		var notices []incident.Notice
		var open []incident.Incident
		var wait time.Duration
		address := s.receiver.Address()
		s.book.change(func(l *incident.Ledger) {
			l.Locate(name, address)
			notices, open = l.Waiting(name), l.Incidents()
			wait = pace.Next(notices, l.Receivers[name]).Sub(s.clock.Now())
		})
		if wait <= 0 {
			pace = pace.After(notices, s.send(ctx, notices, open), s.clock.Now())
			continue
		}
		timer := s.clock.NewTimer(wait)
		select {
		case <-ctx.Done():
		case <-news:
		case <-timer.C():
		}
		timer.Stop()
	}
	return nil
}

// send goes on if the replica is told to stop, so that the next leader need not repeat it.
func (s *sender) send(ctx context.Context, notices []incident.Notice, open []incident.Incident) incident.Attempt {
	name := s.receiver.Name()
	attempt := s.receiver.Send(context.WithoutCancel(ctx), notices, open)
	if attempt.Err == nil {
		publish.Notices.WithLabelValues(name, "sent").Add(float64(attempt.Done))
	} else {
		publish.Notices.WithLabelValues(name, "failed").Inc()
		ctrl.LoggerFrom(ctx).Error(attempt.Err, "Could not send notices", "receiver", name, "waiting", len(notices))
	}
	s.book.change(func(l *incident.Ledger) { l.Record(name, notices, attempt, s.clock.Now()) })
	s.book.save(ctx)
	return attempt
}
