package why

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/client-go/util/workqueue"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

// Logs returns the last lines of one run of a container.
type Logs func(ctx context.Context, namespace, pod, container string, previous bool) ([]string, error)

const (
	maxLogs        = 50
	concurrentLogs = 10
)

// addLogs reads one log for each set of pods that fail alike. It may change the cause: exec format error shows only there.
func (in *inquiry) addLogs(ctx context.Context) {
	type likeness struct {
		triage.GroupKey
		container, message string
	}
	groups := triage.GroupBy(in.Items, func(t *triage.Trouble) likeness { return likeness{triage.Group{t}.Key(), t.Container, t.Message} })
	groups = slices.DeleteFunc(groups, func(g triage.Group) bool { return in.Logs == nil || g[0].LogOf == diagnose.NoRun })
	if len(groups) > maxLogs {
		groups = groups[:maxLogs]
		in.snapshot.Warnings.Add(fmt.Sprintf("only %d logs were read; name a namespace or a workload to see the others", maxLogs))
	}
	logs, errs := make([][]string, len(groups)), make([]error, len(groups))
	workqueue.ParallelizeUntil(ctx, concurrentLogs, len(groups), func(i int) {
		t := groups[i][0]
		logs[i], errs[i] = in.Logs(ctx, t.Namespace, t.Pod, t.Container, t.LogOf == diagnose.PreviousRun)
	})
	for i, group := range groups {
		if err := in.snapshot.Warnings.Without(errs[i], "get pods/log", "a crash is shown without its last lines"); err != nil {
			in.snapshot.Warnings.Add(fmt.Sprintf("the log of pod %s/%s could not be read: %v", group[0].Namespace, group[0].Pod, err))
		}
		for j, t := range group {
			t.Finding = t.With(in.watches[t.Namespace].Rules(t), logs[i]).Finding
			if j > 0 {
				t.Log = nil
			}
		}
	}
}
