package repair

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

// prove goes through every check again, from nothing but the pod's name. It returns the action, with the pod as the
// API server has it now, or why there is none.
func (p *pass) prove(ctx context.Context, w *repair.Workload, planned repair.Decision) repair.Decision {
	pod, err := workloads.GetPod(ctx, p.Live, planned.Candidate.Pod)
	if errors.Is(err, owner.ErrGone) {
		return repair.Decision{Kind: repair.Stale}
	} else if err != nil {
		return planned.Refuse(repair.Why{Cause: repair.PodUnreadable, Err: err})
	}
	presets, namespace, err := p.Presets.Covering(ctx, pod.Namespace)
	if err != nil {
		return planned.Refuse(repair.Why{Cause: repair.RequestFailed, Err: err})
	}
	around := preset.Surroundings{Namespace: namespace, Ancestors: owners.NewReader(nil, p.Live).Of(ctx, &pod.ObjectMeta)}
	d := p.Recheck(w, planned, pod, presets, around, p.Clock.Now())
	if !d.IsAction() {
		return d
	}
	object, err := workloads.GetController(ctx, p.Live, pod)
	controller, why := repair.CheckOwner(d.Candidate, object, err)
	if why.Cause != repair.None {
		return d.Refuse(why)
	}
	replacement := controller.Replacement(d.Candidate)
	if err := dryrun.CreatePod(ctx, p.Client, replacement); err != nil {
		return d.Refuse(repair.Why{Cause: repair.DryRunRefused, Err: err})
	}
	verdicts := preset.Judge(replacement, presets, around)
	for _, wanted := range d.Candidate.Verdicts {
		// After the API server has restarted, it answers for a good while before our watches have resumed.
		stored := preset.Blank(wanted.Preset.Key())
		if err := p.Live.Get(ctx, wanted.Preset.Key(), stored); client.IgnoreNotFound(err) != nil {
			return d.Refuse(repair.Why{Cause: repair.PresetUnreadable, Err: err})
		}
		if !wanted.Preset.Is(stored) || stored.GetDeletionTimestamp() != nil {
			return repair.Decision{Kind: repair.Stale}
		}
		if why := repair.CheckInjected(wanted.Preset, verdicts); why.Cause != repair.None {
			return d.Refuse(why)
		}
	}
	if d.Candidate.Reload != nil {
		if d = p.rehearse(ctx, d, pod, object); d.IsAction() {
			d = p.proveContent(ctx, d, replacement)
		}
		if !d.IsAction() {
			return d
		}
	}
	return repair.Confirm(w, planned, d, controller, replacement)
}
