package podwatch

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// steady keeps the start of a crash loop where it was first seen. Diagnosis can only estimate it, anew for each
// restart, and a later estimate would make a stuck pod young again.
func (p *pass) steady(troubles []*triage.Trouble) {
	p.next.loops = map[types.UID]time.Time{}
	for _, t := range troubles {
		if t.Subject == nil || !t.Restarted() {
			continue
		}
		if since, known := p.last.loops[t.Subject.UID]; known && since.Before(t.Since.Time) {
			t.Since, t.NotBefore = metav1.NewTime(since), time.Time{}
		}
		p.next.loops[t.Subject.UID] = t.Since.Time
	}
	triage.Sort(troubles)
}

// storedLoops recovers what an earlier leader knew.
func (p *pass) storedLoops(watches []v1.PodWatch) map[types.UID]time.Time {
	loops := map[types.UID]time.Time{}
	for i := range watches {
		for _, stuck := range watches[i].Status.Pods {
			if pod := p.Pods.Get(p.namespace, stuck.Name); pod != nil && !stuck.Since.Before(&pod.CreationTimestamp) {
				loops[pod.UID] = stuck.Since.Time
			}
		}
	}
	return loops
}
