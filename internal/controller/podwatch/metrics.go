package podwatch

import (
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/publish"
)

func (p *pass) publish(stuck []*triage.Trouble) {
	p.next.counts = map[diagnose.Cause]int{}
	for _, t := range stuck {
		p.next.counts[t.Cause]++
	}
	for cause, count := range p.next.counts {
		publish.StuckPods.WithLabelValues(p.namespace, string(cause)).Set(float64(count))
	}
	for cause := range p.last.counts {
		if p.next.counts[cause] == 0 {
			publish.StuckPods.DeleteLabelValues(p.namespace, string(cause))
		}
	}
}
