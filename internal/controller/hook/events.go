package hook

import (
	"context"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/publish"
)

// An item of news is told only once what it says has been stored.
type item struct {
	publish.Event
	counter prometheus.Counter
}

func (p *pass) tell(eventType, reason, note string) {
	p.news = append(p.news, item{Event: publish.Event{
		About: publish.About(workload.Deployment, p.Deployment), Type: eventType, Reason: reason, Action: "Hook", Note: note,
	}})
}

func (p *pass) tellOfAttempt(step *v1.StepRun, outcome, eventType, reason, note string) {
	p.tell(eventType, reason, note)
	p.news[len(p.news)-1].counter = publish.HookAttempts.WithLabelValues(strings.ToLower(string(step.Stage)), outcome)
}

func (p *pass) announce(ctx context.Context) {
	for _, item := range p.news {
		if p.Publisher.Event(ctx, item.Event); item.counter != nil {
			item.counter.Inc()
		}
	}
	p.news = nil
}
