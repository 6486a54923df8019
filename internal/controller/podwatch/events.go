package podwatch

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/publish"
)

const (
	reasonPodStuck = "PodStuck"
	// maxEventsPerPass keeps a namespace with thousands of bare pods from holding up the others.
	maxEventsPerPass = 100
)

// announce puts one Event on a workload for each cause, for as long as some pod of it has that cause.
func (p *pass) announce(ctx context.Context, stuck []*triage.Trouble) {
	p.next.told = map[triage.GroupKey]bool{}
	left := maxEventsPerPass
	for _, group := range triage.Groups(stuck) {
		key, prefix := group.Key(), string(group[0].Cause)+": "
		told := p.last.told[key] || slices.ContainsFunc(p.Events.In(p.namespace)(key.Workload.Kind, key.Workload.Name), func(e *event.Event) bool {
			return e.Ours && e.Reason == reasonPodStuck && e.UID == key.Workload.UID && strings.HasPrefix(e.Message, prefix) && !e.Last.Before(group[0].Since.Time)
		})
		if !told && left > 0 {
			left--
			told = p.Publisher.Event(ctx, publish.Event{
				About: key.Workload, Type: corev1.EventTypeWarning, Reason: reasonPodStuck, Action: "Diagnose", Note: prefix + summary(group),
			}) == nil
			if !told {
				p.RequeueAfter(retryAfter)
			}
		} else if !told {
			p.RequeueAfter(debounce)
		}
		p.next.told[key] = told
	}
}
