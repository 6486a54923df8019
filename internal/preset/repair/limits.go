package repair

import (
	"slices"
	"time"

	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset"
)

// Limits are the cluster-wide settings of repair.
type Limits struct {
	// FailingAfter is how long a pod may be unready, or in init, before it counts as failing.
	FailingAfter time.Duration
	// OwnerInterval is the least time between two removals from one workload.
	OwnerInterval time.Duration
	// PodsPerMinute is the most removals in any minute, in the whole cluster.
	PodsPerMinute int
	// ConcurrentRollouts is the most rollouts that are under way at once.
	ConcurrentRollouts int
	// SettleFor is how long a workload must stay available for its rollout to be complete.
	SettleFor time.Duration
}

const (
	// waitLimit is how long a replacement or a rollout is waited for before other work goes on.
	waitLimit = 10 * time.Minute
	// unwellLimit is the same for the rollout of a workload that was not available before, and may never be.
	unwellLimit = 30 * time.Second
	// youngPod covers the whole seconds of creation times: a replacement must be seen to be newer than every other pod.
	youngPod = 2 * time.Second
	// maxRecords keeps the ledger within a ConfigMap. To get there, repair must have halted for hundreds of workloads.
	maxRecords = 1000
)

// removalLimit returns NotNow if a limit forbids a removal, and otherwise Nothing.
func (p *planner) removalLimit() Decision {
	var slotFree time.Time
	if recent := p.ledger.Removals; len(recent) >= p.PodsPerMinute {
		slotFree = recent[len(recent)-p.PodsPerMinute].Add(time.Minute)
	}
	switch paced := slices.MaxFunc([]time.Time{p.record.Acted.Add(p.OwnerInterval), p.newest().Add(youngPod)}, time.Time.Compare); {
	case paced.After(p.Now):
		return notNow(Why{Cause: OwnerInterval}, paced)
	case p.record.Removed != "":
		return notNow(Why{Cause: ReplacementUnseen}, time.Time{})
	case p.ledger.isFullFor(p.Ref.UID):
		return notNow(Why{Cause: LedgerFull, Limit: maxRecords}, time.Time{})
	case slotFree.After(p.Now):
		return notNow(Why{Cause: RemovalLimit, Limit: p.PodsPerMinute}, slotFree)
	}
	return Decision{}
}

// rolloutLimit does the same for a rollout. One that has outlasted the waitLimit, or has halted a reload, no longer holds
// up other work. If it broke a workload that was well, it does hold up the presets that it was for: they may break the
// next one too.
func (p *planner) rolloutLimit(c Candidate) Decision {
	if p.ledger.isFullFor(p.Ref.UID) {
		return notNow(Why{Cause: LedgerFull, Limit: maxRecords}, time.Time{})
	}
	var stuck []string
	underWay, firstTimeout := 0, requeue.Timer{Now: p.Now}
	for uid, r := range p.ledger.Workloads {
		timeout := r.Rollout.Started.Add(waitLimit)
		if !r.Rollout.WasAvailable {
			timeout = r.Rollout.Started.Add(unwellLimit)
		}
		switch {
		case !r.RollingOut():
		case timeout.After(p.Now) && !slices.Contains(p.ledger.Casualties, uid):
			underWay++
			firstTimeout.RequeueAt(timeout)
		case r.Rollout.WasAvailable && slices.ContainsFunc(c.Verdicts, func(v preset.Verdict) bool { return r.rolledOutFor(v.Preset) && r.isNear(v.Preset) }):
			stuck = append(stuck, r.describe())
		}
	}
	if underWay+len(stuck) < p.ConcurrentRollouts {
		return Decision{}
	}
	slices.Sort(stuck)
	p.RequeueAt(firstTimeout.Next)
	return notNow(Why{Cause: RolloutLimit, Limit: p.ConcurrentRollouts, Objects: stuck}, time.Time{})
}
