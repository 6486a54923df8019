package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/query/why"
)

// failingPods returns why the new pods do not come up, for a run that waits for nothing else. The hooks' result
// stands without that, so an error is no reason to fail.
func failingPods(ctx context.Context, d hooked, run *v1.HookRun) []triage.Group {
	if run == nil || run.Status.Phase != v1.HookRollingOut {
		return nil
	}
	q := d.question(d.clock)
	q.Kind, q.Name, q.ItemsOnly = d.Kind, d.Name, true
	answer, _ := why.Ask(ctx, q)
	return triage.Groups(slices.DeleteFunc(answer.Items, func(t *triage.Trouble) bool {
		revision := hook.RevisionOf(run)
		isOld := revision != "" && t.Subject != nil && !t.Below(workload.ReplicaSet.Kind, revision) && t.Labels[appsv1.ControllerRevisionHashLabelKey] != revision
		return t.OfHook || isOld
	}))
}

// whatHoldsUp returns the end of a sentence, or "".
func whatHoldsUp(ctx context.Context, d hooked, run *v1.HookRun) string {
	groups := failingPods(ctx, d, run)
	if len(groups) == 0 {
		return ""
	}
	return fmt.Sprintf("; its new pods fail: %s: %s", groups[0][0].Cause, groups[0][0].Message)
}

func printNewPods(ctx context.Context, out io.Writer, d hooked, run *v1.HookRun) {
	for _, group := range failingPods(ctx, d, run) {
		t := group.Example()
		block{out}.field("New pods:", fmt.Sprintf("%s: %s", t.Cause, t.Message))
		block{out}.field("Log:", t.Log...)
		block{out}.field("Next:", t.Advice)
	}
}

// newPods is whatHoldsUp for a loop, which asks far more often than pods change.
type newPods struct {
	asked  time.Time
	answer string
}

func (n *newPods) of(ctx context.Context, d hooked, run *v1.HookRun) string {
	const every = 3 * time.Second
	if run.Status.Phase != v1.HookRollingOut {
		return ""
	}
	if d.clock.Since(n.asked) > every {
		n.asked, n.answer = d.clock.Now(), whatHoldsUp(ctx, d, run)
	}
	return n.answer
}
