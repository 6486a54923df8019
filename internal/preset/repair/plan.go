package repair

import (
	"slices"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// Plan returns the next step for a workload: a rollout if that is called for, and otherwise the removal of one pod.
// An action is only a proposal until it has been confirmed.
func (l Limits) Plan(w *Workload, ledger *Ledger, now time.Time) Decision {
	p := &planner{Limits: l, Workload: w, ledger: ledger, record: ledger.Workloads[w.Ref.UID], Timer: requeue.Timer{Now: now}}
	due, later := l.due(w, now)
	d := p.decide(due)
	p.RequeueAt(later)
	p.RequeueAt(d.Until)
	d.Next = p.Next
	return d
}

type planner struct {
	Limits
	*Workload
	requeue.Timer
	ledger *Ledger
	record Record
}

func (p *planner) decide(due []Candidate) Decision {
	due, refusal := replaceable(due)
	if len(due) == 0 {
		return refusal
	}
	if p.record.haltedFor(due) {
		if at := p.record.resumesAt(); at.IsZero() || at.After(p.Now) {
			return notNow(Why{Cause: Halted}, at)
		}
		// Its replacement has been seen. What follows is proved with a dry run, like any action.
		p.record.Removed = ""
	}
	c, wanted := p.forRollout(due)
	if p.record.RollingOut() && !wanted {
		return p.besideRollout(due)
	}
	switch d := p.rollOut(due, c, wanted); {
	case d.Kind == Nothing:
		return p.removeOne(due)
	case d.Kind == RollOut, d.Kind == ReadProgress, len(failing(forPresets(due))) == 0:
		return d
	default:
		// Pods that fail without their preset need not wait for the workload.
		return p.removeOne(failing(forPresets(due)))
	}
}

// replaceable leaves out the pods whose owners rule a replacement out, and gives the first such refusal.
func replaceable(due []Candidate) (kept []Candidate, refusal Decision) {
	for _, c := range due {
		if allowed, why := checkAncestors(c); why.Cause == None {
			kept = append(kept, allowed)
		} else if refusal.Kind == Nothing {
			refusal = never(c, why)
		}
	}
	return kept, refusal
}

// forRollout returns a pod for whose sake the workload should be rolled out. That is so if a preset with the policy
// Always came or changed after the pod, or if all the pods lack it; a few that missed it in an outage are evicted. No
// version of a preset causes a second rollout, nor does any reload.
func (p *planner) forRollout(due []Candidate) (Candidate, bool) {
	for _, c := range due {
		if p.hasRollouts() && c.Reload != nil && !reloadedBy(p.record.Rollout.Stamp, c) && !reloadedBy(c.Annotations[v1.RolloutAnnotation], c) {
			return c, true
		}
		if p.hasRollouts() && slices.ContainsFunc(c.Verdicts, func(v preset.Verdict) bool {
			rolled := p.record.rolledOutFor(v.Preset) || preset.ParseStamp(c.Annotations[v1.RolloutAnnotation]).RolledOut(v.Preset)
			whole := v.State == preset.Outdated || !c.CreationTimestamp.After(v.Preset.Object.GetCreationTimestamp().Time) || p.allLack(v.Preset)
			return policyOf(v) == v1.RepairAlways && !rolled && whole
		}) {
			return c, true
		}
	}
	return Candidate{}, false
}

// rollOut returns a rollout, or why the workload's healthy pods must wait. Nothing means that they go one by one.
func (p *planner) rollOut(due []Candidate, c Candidate, wanted bool) Decision {
	if !wanted && (!p.hasRollouts() || len(failing(forPresets(due))) == len(due)) {
		return Decision{}
	}
	// A rollout of ours that is under way may be stuck on a bad preset, so one for its correction goes ahead.
	if wanted && !p.record.RollingOut() {
		if limit := p.rolloutLimit(c); limit.Kind != Nothing {
			return limit
		}
	}
	if !wanted {
		c = due[len(due)-1]
	}
	switch now := p.Progress; {
	case now == nil:
		return Decision{Kind: ReadProgress}
	case now.Err != nil:
		return never(c, Why{Cause: WorkloadUnreadable, Err: now.Err})
	case len(c.Verdicts) == 0 && now.paused:
		return notNow(Why{Cause: WhilePaused}, p.Now.Add(rolloutPoll))
	case len(c.Verdicts) == 0 && now.InHooks:
		return notNow(Why{Cause: WhileInHooks}, p.Now.Add(rolloutPoll))
	case len(c.Verdicts) == 0 && now.updating && (now.manual || !p.record.RollingOut()):
		// That is usual: a deployment often changes a ConfigMap and a template together.
		return notNow(Why{Cause: OthersRollout}, p.Now.Add(rolloutPoll))
	case now.paused:
		return never(c, Why{Cause: Paused})
	case now.InHooks:
		return never(c, Why{Cause: InHooks})
	case now.updating && now.manual:
		return never(c, Why{Cause: UpdatedByHand})
	case now.updating && !p.record.RollingOut():
		return never(c, Why{Cause: Updating})
	case !wanted, now.manual:
		return Decision{}
	case p.rollout != nil:
		return *p.rollout
	}
	return Decision{Kind: RollOut, Candidate: c}
}

// besideRollout deals with the failing pods that a rollout of ours is not going to replace.
func (p *planner) besideRollout(due []Candidate) Decision {
	timeout := p.record.Rollout.Started.Add(waitLimit)
	p.RequeueAt(timeout)
	stuck := !timeout.After(p.Now)
	left := slices.DeleteFunc(failing(due), func(c Candidate) bool {
		covered := !slices.ContainsFunc(c.Verdicts, func(v preset.Verdict) bool { return !p.record.rolledOutFor(v.Preset) })
		// A StatefulSet's rollout waits for failing pods rather than replace them.
		return covered && !stuck && p.Ref.GroupVersionKind() != workload.StatefulSet
	})
	switch {
	case len(left) > 0:
		return p.removeOne(left)
	case stuck:
		return notNow(Why{Cause: RolloutStuck}, time.Time{})
	}
	return notNow(Why{Cause: RollingOut}, time.Time{})
}

// removeOne returns the removal of the first pod that may go. If all have been refused, it returns the first refusal.
func (p *planner) removeOne(due []Candidate) Decision {
	if limit := p.removalLimit(); limit.Kind != Nothing {
		return limit
	}
	// Even without a disruption budget, a preset that breaks pods must not take down one after another.
	anyUnready := slices.ContainsFunc(p.Pods, func(pod *kubepod.Pod) bool { return !pod.Health.Ready })
	for _, c := range due {
		switch result, tried := p.removals[c.controller().UID]; {
		case tried && result.Kind == Never:
		case tried:
			return result
		case c.Health.Ready && anyUnready:
			return notNow(Why{Cause: OthersUnready}, time.Time{})
		case c.failing:
			return Decision{Kind: Delete, Candidate: c}
		default:
			return Decision{Kind: Evict, Candidate: c}
		}
	}
	return p.removals[due[0].controller().UID]
}
