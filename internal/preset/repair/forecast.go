package repair

import (
	"time"

	"github.com/podsteward/podsteward/internal/kube/requeue"
)

// Forecast is all that repair would do to a workload as it is now, once the limits had let it.
type Forecast struct {
	RollOut          bool
	Evicted, Deleted int
	// Why says why pods stay although a policy wants them replaced.
	Why Why
}

// Forecast takes Plan's decisions for all the pods at once. The workload must have its Progress. Check stands in for
// the proof that comes before each action.
func (l Limits) Forecast(w *Workload, now time.Time, check func(Candidate) Why) Forecast {
	due, _ := l.due(w, now)
	due, refusal := replaceable(due)
	f := Forecast{Why: refusal.Why}
	var proven []Candidate
	for _, c := range due {
		if why := check(c); why.Cause == None {
			proven = append(proven, c)
		} else if f.Why.Cause == None {
			f.Why = why
		}
	}
	if len(proven) == 0 {
		return f
	}

	// With an empty ledger, one place is always free.
	l.ConcurrentRollouts = 1
	p := &planner{Limits: l, Workload: w, ledger: &Ledger{}, Timer: requeue.Timer{Now: now}}
	c, wanted := p.forRollout(proven)
	switch d := p.rollOut(proven, c, wanted); d.Kind {
	case RollOut:
		return Forecast{RollOut: true}
	case Nothing:
	default:
		f.Why, proven = d.Why, failing(proven)
	}
	f.Deleted = len(failing(proven))
	f.Evicted = len(proven) - f.Deleted
	return f
}
