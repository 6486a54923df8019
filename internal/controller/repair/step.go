package repair

import (
	"context"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

// step plans, proves, records and acts, and returns what came of it. An action that fails before it is recorded is
// ruled out, and the plan is made again.
func (p *pass) step(ctx context.Context, w *repair.Workload, now time.Time) (repair.Decision, error) {
	ctx, cancel := context.WithTimeout(ctx, repair.ActionTimeout)
	defer cancel()
	for {
		planned := p.Plan(w, p.ledger.Ledger, now)
		p.RequeueAt(planned.Next)
		if planned.Kind == repair.ReadProgress {
			w.Progress = p.progressOf(ctx, w)
			continue
		}
		if !planned.IsAction() {
			return planned, nil
		}
		d := p.prove(ctx, w, planned)
		if d.Kind == repair.Evict && p.DryRun {
			d = p.consultBudgets(ctx, d)
		}
		if d.IsAction() && p.DryRun {
			return d, nil
		}
		if d.IsAction() {
			// A dry run first keeps a refusal from using up the limits.
			d = p.act(ctx, w, d, []string{metav1.DryRunAll})
		}
		if !d.IsAction() {
			w.RuleOut(planned, d)
			continue
		}
		p.ledger.Add(w, d, p.Clock.Now())
		if err := p.ledger.Save(ctx); err != nil {
			return d, err
		}
		// If this fails, the review takes the record back.
		return p.act(ctx, w, d, nil), nil
	}
}

// act returns the action if the API server accepted it, and otherwise why not.
func (p *pass) act(ctx context.Context, w *repair.Workload, d repair.Decision, dryRun []string) repair.Decision {
	var err error
	switch d.Kind {
	case repair.RollOut:
		err = workloads.RollOut(ctx, p.Client, w.Ref, d.Annotation, dryRun)
	case repair.Delete:
		err = workloads.Delete(ctx, p.Client, d.Candidate.Pod, dryRun)
	default:
		err = workloads.Evict(ctx, p.Client, d.Candidate.Pod, dryRun)
	}
	switch {
	case err == nil:
		return d
	case d.Kind == repair.RollOut:
		return d.Refuse(repair.Why{Cause: repair.RolloutRefused, Err: err})
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return repair.Decision{Kind: repair.Stale}
	case apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause):
		return d.Refuse(repair.Why{Cause: repair.DisruptionBudget})
	}
	return d.Refuse(repair.Why{Cause: repair.RequestFailed, Err: err})
}

func (p *pass) consultBudgets(ctx context.Context, d repair.Decision) repair.Decision {
	var budgets policyv1.PodDisruptionBudgetList
	if err := p.Live.List(ctx, &budgets, client.InNamespace(d.Candidate.Namespace)); err != nil {
		return d.Refuse(repair.Why{Cause: repair.RequestFailed, Err: err})
	}
	if !repair.BudgetsAllow(d.Candidate.Pod, budgets.Items) {
		return d.Refuse(repair.Why{Cause: repair.DisruptionBudget})
	}
	return d
}

func (p *pass) progressOf(ctx context.Context, w *repair.Workload) *repair.Progress {
	object, err := workloads.Get(ctx, p.Live, w.Ref)
	if err != nil || hook.NameOf(object) == "" {
		return repair.ProgressOf(object, err)
	}
	var runs v1.HookRunList
	// It is forbidden where hooks are switched off.
	if err := p.Live.List(ctx, &runs, client.InNamespace(w.Ref.Namespace), rollouts.Labelled(hook.Subject{Kind: w.Ref.GroupVersionKind(), Name: w.Ref.Name})); err != nil && !apierrors.IsForbidden(err) {
		return repair.ProgressOf(object, err)
	}
	progress := repair.ProgressOf(object, nil)
	progress.InHooks = slices.ContainsFunc(runs.Items, func(run v1.HookRun) bool { return hook.IsRunOf(&run, object) && hook.AtWork(&run) })
	return progress
}
