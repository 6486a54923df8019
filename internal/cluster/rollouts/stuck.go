package rollouts

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
)

const (
	// lookEvery is for new pods that are not stuck, and searchEvery for those whose root is not the rollout's.
	lookEvery   = 10 * time.Second
	searchEvery = 30 * time.Second
	maxLogs     = 10
)

// Diagnose finds out whether a run's new pods have had a fault for as long as it allows, and whose that is. It also says
// when to look again. It reads the logs of the workload's own pods, and no others.
func (r *Rollout) Diagnose(ctx context.Context, from client.Reader, lines evidence.Lines, run *v1.HookRun, now time.Time) (*hook.Stuck, time.Time, error) {
	namespace, stuckFor := r.Workload.GetNamespace(), run.Status.RevertWhenStuckFor.Duration
	selector, err := metav1.LabelSelectorAsSelector(r.Workload.Selector())
	if err != nil {
		return nil, now, err
	}
	snapshot, err := evidence.Read(ctx, evidence.Scope{Reader: from, Namespace: namespace, Selector: selector})
	if err != nil {
		return nil, now, err
	}
	gathered, err := snapshot.Gather(ctx, now)
	if err != nil {
		return nil, now, err
	}
	due, old, next := gathered[0].OfRollout(r.Rollout, stuckFor)
	if len(due) == 0 {
		timer := requeue.Timer{Now: now}
		timer.RequeueAt(next)
		timer.RequeueAfter(lookEvery)
		return &hook.Stuck{}, timer.Next, nil
	}

	cluster := snapshot.Cluster(ctx, gathered, evidence.Options{NoSecrets: true, MaxLogs: maxLogs, Lines: ownLogs(lines, gathered[0])})
	q, stuck := root.Question{Now: now, StuckFor: stuckFor, Stuck: due}, &hook.Stuck{Doubt: "the earlier template is not known"}
	if before, after := r.Workload.Specs(run); before != nil {
		var own []*triage.Trouble
		if own, stuck.Doubt = root.Introduced(cluster, q, root.Rollout{Before: before, After: after, Old: old}); own != nil {
			q.Stuck = own
		}
	}
	if roots := tenant.Find(cluster, q, namespace).Stored(); len(roots) > 0 {
		stuck.Root = &roots[0]
		// The advice for a crash that no rule explains is to look at its pod, which a revert removes.
		if stuck.Doubt == "" && stuck.Root.Cause == string(diagnose.ApplicationCrash) {
			stuck.Root.Fix = "correct the program, or what changed in its template"
		}
	}
	if forbidden := cluster.Forbidden(); len(forbidden) > 0 {
		stuck.Doubt = "the operator may not read every " + strings.Join(forbidden, ", ") + ", which takes diagnosis.enabled"
	} else if len(snapshot.Warnings) > 0 {
		stuck.Doubt = snapshot.Warnings[0]
	}
	return stuck, now.Add(searchEvery), ctx.Err()
}

func ownLogs(lines evidence.Lines, own *triage.Evidence) evidence.Lines {
	return func(ctx context.Context, namespace, pod, container string, previous bool, limit int) ([]string, error) {
		if namespace != own.Namespace || !slices.ContainsFunc(own.Pods, func(p *kubepod.Pod) bool { return p.Name == pod }) {
			return nil, nil
		}
		return lines(ctx, namespace, pod, container, previous, limit)
	}
}
