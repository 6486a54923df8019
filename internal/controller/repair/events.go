package repair

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/preset/repair"
	"github.com/podsteward/podsteward/internal/publish"
)

// An outcome is one kind of Event, and one series of the metric.
type outcome struct{ eventType, reason, metric string }

var (
	outcomes = map[repair.Kind]outcome{
		repair.Delete:  {corev1.EventTypeNormal, "RepairDeleted", "deleted"},
		repair.Evict:   {corev1.EventTypeNormal, "RepairEvicted", "evicted"},
		repair.RollOut: {corev1.EventTypeNormal, "RepairRolledOut", "rolled_out"},
		repair.NotNow:  {corev1.EventTypeNormal, "RepairDelayed", "delayed"},
		repair.Never:   {corev1.EventTypeWarning, "RepairRefused", "refused"},
	}
	dryRun = outcome{corev1.EventTypeNormal, "RepairDryRun", "dry_run"}
	halted = outcome{corev1.EventTypeWarning, "RepairHalted", "halted"}
)

func (o outcome) event(about corev1.ObjectReference, note string) publish.Event {
	return publish.Event{About: about, Type: o.eventType, Reason: o.reason, Action: "Repair", Note: note, Counter: publish.Repairs.WithLabelValues(o.metric)}
}

// report gives each action an Event, and each reason not to act one for as long as the workload is tracked.
func (p *pass) report(ctx context.Context, w *repair.Workload, d repair.Decision) {
	kind, note := outcomes[d.Kind], d.Message()
	if d.IsAction() && p.DryRun {
		kind, note = dryRun, d.DryRunMessage()
	}
	if note == "" {
		return
	}
	e := kind.event(w.Ref, note)
	if !d.IsAction() || p.DryRun {
		e.Key, e.Since = note, p.tracked[w.Ref.UID].since
	}
	_ = p.Publisher.Event(ctx, e)
}

func (p *pass) reportHalts(ctx context.Context, record repair.Record) {
	p.backoff.Reset(string(record.Workload.UID))
	for _, message := range record.Halts {
		_ = p.Publisher.Event(ctx, halted.event(record.Workload, "Stopped repairing, because "+message))
	}
}
