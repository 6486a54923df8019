package repair

import (
	"cmp"
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestPlan(t *testing.T) {
	of := func(kind schema.GroupVersionKind) func(*preset.Preset, ...kubepod.Health) *Workload {
		return func(p *preset.Preset, pods ...kubepod.Health) *Workload { return workloadOf(kind, "web", p, pods...) }
	}
	set, deployment, stateful, job := of(workload.ReplicaSet), of(workload.Deployment), of(workload.StatefulSet), of(workload.Job)
	with := func(w *Workload, change func(*Workload)) *Workload { change(w); return w }
	records := func(name types.UID, r Record) Ledger { return Ledger{Workloads: map[types.UID]Record{name: r}} }
	halted := func(since time.Duration, retries int) Ledger {
		return records("web", Record{Halts: map[preset.ID]string{"always": "x"}, Removed: "old", Acted: ago(since), Retries: retries})
	}
	full := *emptyLedger()
	for i := range maxRecords {
		full.Workloads[types.UID(strconv.Itoa(i))] = Record{}
	}
	done := rolloutOf("web", always, ago(time.Minute), true)
	done.Rollout.Done = true
	idle := &Progress{available: true}

	for name, c := range map[string]struct {
		workload *Workload
		progress *Progress
		ledger   Ledger
		kind     Kind
		cause    Cause
		message  string
		next     time.Duration
	}{
		"a healthy pod stays under Failing": {workload: set(whenFailing, ready)},
		"a failing pod stays under Never":   {workload: set(presetOf("p", "repair: {missed: Never}"), crashing, starting)},
		"an unready pod is given time":      {workload: set(whenFailing, starting), next: 4 * time.Minute},
		"a crashing pod goes first": {
			workload: set(always, ready, crashing), kind: Delete,
			message: "Deleted pod web-1, which missed PodPreset always and is failing with CrashLoopBackOff",
		},
		"a long unready pod is failing": {
			workload: set(whenFailing, kubepod.Health{UnreadySince: ago(5 * time.Minute)}), kind: Delete,
			message: "Deleted pod web-0, which missed PodPreset failing and is unready for over 5m0s",
		},
		"an unready pod goes before a ready one": {
			workload: set(always, ready, starting), kind: Evict, message: "Evicted pod web-1, which missed PodPreset always", next: 4 * time.Minute,
		},
		"a ready pod waits for the others": {
			workload: with(set(always, ready), func(w *Workload) { addPod(w, "new", ago(time.Minute), starting, nil) }), kind: NotNow, cause: OthersUnready,
		},
		"a bare pod is never removed": {
			workload: with(set(always, crashing), func(w *Workload) { w.Pods[0].OwnerReferences = nil }), kind: Never, cause: NoController,
			message: "Not replacing pod web-0, which missed PodPreset always: it has no controller, so nothing would recreate it",
		},
		"nor that of an unknown controller": {workload: of(v1.GroupVersion.WithKind("HookRun"))(always, crashing), kind: Never, cause: UnknownController},
		"nor one whose owner has gone": {
			workload: with(deployment(always, crashing), func(w *Workload) { w.OutOfDate[0].Ancestors[1].Err = owner.ErrGone }), kind: Never, cause: OwnerUnknown,
			message: "Not replacing pod web-0, which missed PodPreset always: its owner Deployment/web is unknown: it does not exist",
		},
		"nor a Job's":               {workload: job(always, crashing), kind: Never, cause: JobsNotAllowed},
		"unless the preset asks":    {workload: job(presetOf("p", "repair: {jobs: true}"), crashing), kind: Delete},
		"removals keep an interval": {workload: set(always, crashing), ledger: records("web", Record{Acted: ago(time.Second)}), kind: NotNow, cause: OwnerInterval, next: 9 * time.Second},
		"a young sibling is waited out": {
			workload: with(set(always, crashing), func(w *Workload) { addPod(w, "new", now, ready, nil) }), kind: NotNow, cause: OwnerInterval, next: youngPod,
		},
		"the last replacement is awaited": {workload: set(always, crashing), ledger: records("web", Record{Removed: "old"}), kind: NotNow, cause: ReplacementUnseen},
		"the cluster has a limit": {
			workload: set(always, crashing), ledger: Ledger{Removals: []time.Time{ago(50 * time.Second), ago(time.Second)}}, kind: NotNow, cause: RemovalLimit,
			message: "Repair waits, because it removes at most 2 pods a minute in the cluster", next: 10 * time.Second,
		},
		"a full ledger stops removals": {workload: set(always, crashing), ledger: full, kind: NotNow, cause: LedgerFull},
		"and rollouts":                 {workload: deployment(always, ready), ledger: full, kind: NotNow, cause: LedgerFull},
		"a halt stops all":             {workload: set(always, crashing), ledger: halted(20*time.Second, 3), kind: NotNow, cause: Halted, next: 10 * time.Second},
		"until it is tried again":      {workload: set(always, crashing), ledger: halted(30*time.Second, 3), kind: Delete},
		"later each time":              {workload: set(always, crashing), ledger: halted(time.Minute, 1), kind: NotNow, cause: Halted, next: 7 * time.Minute},
		"and in the end not at all":    {workload: set(always, crashing), ledger: halted(time.Hour, 0), kind: NotNow, cause: Halted},

		"a rollout needs the progress":       {workload: deployment(always, ready), kind: ReadProgress},
		"failing pods alone do not":          {workload: deployment(whenFailing, crashing), kind: Delete},
		"a whole workload is rolled out":     {workload: deployment(always, ready), progress: idle, kind: RollOut, message: "Started a rollout for pod web-0, which missed PodPreset always"},
		"a few that missed it are evicted":   {workload: with(deployment(always, ready), func(w *Workload) { addPod(w, "new", ago(time.Minute), ready, nil) }), progress: idle, kind: Evict},
		"no version is rolled out twice":     {workload: deployment(always, ready), progress: idle, ledger: records("web", done), kind: Evict},
		"a manual workload is evicted":       {workload: stateful(always, ready), progress: &Progress{manual: true}, kind: Evict},
		"but not while it is being updated":  {workload: stateful(always, ready), progress: &Progress{manual: true, updating: true}, kind: Never, cause: UpdatedByHand},
		"a paused workload is left alone":    {workload: deployment(always, ready), progress: &Progress{paused: true}, kind: Never, cause: Paused},
		"but for its failing pods":           {workload: deployment(always, ready, crashing), progress: &Progress{paused: true}, kind: Delete},
		"someone else's rollout is awaited":  {workload: deployment(always, ready), progress: &Progress{updating: true}, kind: Never, cause: Updating},
		"an unreadable workload is refused":  {workload: deployment(always, ready), progress: &Progress{Err: io.EOF}, kind: Never, cause: WorkloadUnreadable},
		"a correction overtakes our rollout": {workload: deployment(always, ready), progress: &Progress{updating: true}, ledger: records("web", rolloutOf("web", whenFailing, now, true)), kind: RollOut},
		"rollouts have a limit": {
			workload: deployment(always, ready), ledger: records("other", rolloutOf("other", whenFailing, ago(time.Minute), true)), kind: NotNow, cause: RolloutLimit, next: 9 * time.Minute,
			message: "A rollout is due, and waits for others to complete: at most 1 are under way at once. To see which: kubectl get events -A --field-selector reason=RepairRolledOut",
		},
		"a preset that broke a workload stops spreading": {
			workload: deployment(always, ready), ledger: records("other", rolloutOf("other", always, ago(waitLimit), true)), kind: NotNow, cause: RolloutLimit,
			message: "A rollout is due, and waits for others to complete: at most 1 are under way at once. These are stuck: Deployment/other in shop",
		},
		"unless that was unwell before":     {workload: deployment(always, ready), progress: idle, ledger: records("other", rolloutOf("other", always, ago(unwellLimit), false)), kind: RollOut},
		"and other presets go on":           {workload: deployment(always, ready), progress: idle, ledger: records("other", rolloutOf("other", whenFailing, ago(waitLimit), true)), kind: RollOut},
		"our rollout replaces failing pods": {workload: deployment(always, crashing), ledger: records("web", rolloutOf("web", always, ago(time.Minute), true)), kind: NotNow, cause: RollingOut, next: 9 * time.Minute},
		"but not those of a StatefulSet":    {workload: stateful(always, crashing), ledger: records("web", rolloutOf("web", always, ago(time.Minute), true)), kind: Delete, next: 9 * time.Minute},
		"nor once it is stuck":              {workload: deployment(always, crashing), ledger: records("web", rolloutOf("web", always, ago(waitLimit), true)), kind: Delete},
		"healthy pods wait for a stuck one": {workload: deployment(always, ready), ledger: records("web", rolloutOf("web", always, ago(waitLimit), true)), kind: NotNow, cause: RolloutStuck},
	} {
		t.Run(name, func(t *testing.T) {
			c.workload.Progress = c.progress
			d := limits.Plan(c.workload, &c.ledger, now)
			require.Equal(t, c.kind, d.Kind)
			require.Equal(t, c.cause, d.Why.Cause)
			if c.message != "" {
				require.Equal(t, c.message, d.Message())
			}
			require.Equal(t, c.next, cmp.Or(d.Next, now).Sub(now))
		})
	}
}

func TestPlanGoesOnAfterAnActionIsRuledOut(t *testing.T) {
	w := workloadOf(workload.Deployment, "web", always, crashing, crashing, crashing, ready)
	w.Progress = &Progress{}
	w.Pods[2].OwnerReferences = []metav1.OwnerReference{controllerRef(workload.ReplicaSet, "newer")}
	var tried []string
	d := limits.Plan(w, emptyLedger(), now)
	for ; d.IsAction(); d = limits.Plan(w, emptyLedger(), now) {
		tried = append(tried, d.DryRunMessage())
		w.RuleOut(d, d.Refuse(Why{Cause: DisruptionBudget}))
	}
	require.Equal(t, []string{
		"Would start a rollout for pod web-0, which missed PodPreset always",
		"Would delete pod web-0, which missed PodPreset always",
		"Would delete pod web-2, which missed PodPreset always",
	}, tried, "one failing pod of each controller")
	require.Equal(t, Never, d.Kind)
	require.Equal(t, "web-0", d.Candidate.Name)

	w = workloadOf(workload.Deployment, "web", always, ready)
	w.Progress = &Progress{}
	w.RuleOut(limits.Plan(w, emptyLedger(), now), Decision{})
	d = limits.Plan(w, emptyLedger(), now)
	require.Equal(t, Evict, d.Kind, "a rollout that would change nothing")
	w.RuleOut(d, Decision{Kind: Stale})
	require.Equal(t, Stale, limits.Plan(w, emptyLedger(), now).Kind)
}

func TestAPodThatAnEarlierVersionBrokeIsAnObstacleOnlyWhileRepairIsDue(t *testing.T) {
	w := workloadOf(workload.StatefulSet, "web", whenFailing, crashing, crashing)
	w.OutOfDate[0].Verdicts[0].State, w.OutOfDate[1].Verdicts[0].State = preset.Outdated, preset.Outdated
	require.Empty(t, limits.Obstacles(w, emptyLedger(), now))

	addPod(w, "missed", ago(time.Hour), crashing, whenFailing)
	obstacles := limits.Obstacles(w, emptyLedger(), now)
	require.Len(t, obstacles, 1)
	require.Contains(t, obstacles[0].Message(), "an earlier version of PodPreset failing may hold up its repair")
}

func TestRoutineWaitsHaveNoMessageAndOthersHaveTheirDetails(t *testing.T) {
	for why, want := range map[*Why]string{
		{Cause: OwnerInterval}: "", {Cause: Halted}: "", {Cause: RollingOut}: "",
		{Cause: RolloutStuck}:                                          "Healthy pods are still out of date, and wait for a rollout that has not completed in 10m0s",
		{Cause: RemovalLimit, Limit: 20}:                               "Repair waits, because it removes at most 20 pods a minute in the cluster",
		{Cause: RolloutLimit, Limit: 2, Objects: []string{"{a}", "b"}}: "A rollout is due, and waits for others to complete: at most 2 are under way at once. These are stuck: {a}, b",
	} {
		require.Equal(t, want, notNow(*why, time.Time{}).Message())
	}
}
