package repair

import (
	"cmp"
	"slices"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset"
)

// applyPolicies keeps the verdicts of the presets that want a pod replaced now. later is when others might.
func (l Limits) applyPolicies(c Candidate, now time.Time) (wanted Candidate, later time.Time) {
	c.failingAfter = l.FailingAfter
	if slices.ContainsFunc(c.Verdicts, func(v preset.Verdict) bool { return v.Withdrawn }) {
		c.failingAfter = min(c.failingAfter, casualtyAfter)
	}
	unready, failsAt := !c.Health.UnreadySince.IsZero(), c.Health.UnreadySince.Add(c.failingAfter)
	c.failing = c.Health.Error != "" || (unready && !now.Before(failsAt))
	if !c.failing && unready && (c.Reload != nil || slices.ContainsFunc(c.Verdicts, func(v preset.Verdict) bool { return policyOf(v) != v1.RepairNever })) {
		later = failsAt
	}
	return c.keep(func(v preset.Verdict) bool {
		return policyOf(v) == v1.RepairAlways || (policyOf(v) == v1.RepairFailing && c.failing)
	}), later
}

// casualtyAfter is how long a pod with withdrawn content may be unready. There is no reason to wait for it.
const casualtyAfter = 20 * time.Second

// policyOf has the casualties of a staged rollout replaced under any policy: that is what spec.rollout asks for.
// A pod that is well with content that was only overtaken stays until its stage comes, rather than go back and forth.
func policyOf(v preset.Verdict) v1.RepairPolicy {
	policy := v.Preset.RepairPolicy(v.State)
	if v.Overtaken || (v.Withdrawn && policy == v1.RepairNever) {
		return v1.RepairFailing
	}
	return policy
}

func (c Candidate) keep(test func(preset.Verdict) bool) Candidate {
	c.Verdicts = slices.DeleteFunc(slices.Clone(c.Verdicts), func(v preset.Verdict) bool { return !test(v) })
	return c
}

// due returns the pods that are wanted replaced now: failing ones first, then unready ones, then by ordinal. A
// StatefulSet recreates a pod only when those before it are ready.
func (l Limits) due(w *Workload, now time.Time) (due []Candidate, later time.Time) {
	timer := requeue.Timer{Now: now}
	for _, pod := range w.OutOfDate {
		c, later := l.applyPolicies(pod, now)
		timer.RequeueAt(later)
		if c.isWanted() {
			due = append(due, c)
		}
	}
	rank := func(c Candidate) int { return slices.Index([]bool{c.failing, !c.Health.Ready, true}, true) }
	slices.SortFunc(due, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return due, timer.Next
}

func failing(candidates []Candidate) []Candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !c.failing })
}

// Obstacles points out pods that failed under an earlier version of a preset and now hold up its repair. The policy
// forbids removing them, and nothing else would say so.
func (l Limits) Obstacles(w *Workload, ledger *Ledger, now time.Time) (obstacles []Decision) {
	if due, _ := l.due(w, now); len(due) == 0 && !ledger.Workloads[w.Ref.UID].RollingOut() {
		return nil
	}
	for _, pod := range w.OutOfDate {
		for _, v := range pod.Verdicts {
			listed := slices.ContainsFunc(obstacles, func(d Decision) bool { return d.Why.Preset == v.Preset.ID })
			if pod.Health.Error != "" && v.State == preset.Outdated && policyOf(v) == v1.RepairNever && !listed {
				obstacles = append(obstacles, notNow(Why{Cause: BrokenByEarlierVersion, Preset: v.Preset.ID}, time.Time{}))
			}
		}
	}
	return obstacles
}
