package repair

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/reload"
)

var settings = kubepod.Source{Kind: kubepod.ConfigMap, Name: "settings"}

func reloading(kind schema.GroupVersionKind, health kubepod.Health) *Workload {
	w := workloadOf(kind, "web", always, health)
	w.OutOfDate[0].Verdicts, w.OutOfDate[0].Reload = nil, &reload.Restart{Revision: "2", Changed: settings.String(), Versions: map[kubepod.Source]string{settings: "7"}}
	return w
}

func TestAReloadIsARepair(t *testing.T) {
	rolled := func(revision string, done bool) Record {
		return Record{Rollout: Rollout{Stamp: ":reload@" + revision, Started: ago(time.Minute), WasAvailable: true, Done: done}}
	}
	for name, c := range map[string]struct {
		kind         schema.GroupVersionKind
		health       kubepod.Health
		progress     Progress
		own, another Record
		casualties   []types.UID
		want         Kind
		cause        Cause
	}{
		"it is rolled out":                      {kind: workload.Deployment, health: ready, want: RollOut},
		"within the limit":                      {kind: workload.Deployment, health: ready, another: rolled("2", false), want: NotNow, cause: RolloutLimit},
		"which a halted one does not count for": {kind: workload.Deployment, health: ready, another: rolled("7", false), casualties: []types.UID{"other"}, want: RollOut},
		"once":                                  {kind: workload.Deployment, health: ready, own: rolled("2", false), want: NotNow, cause: RollingOut},
		"a correction overtakes it":             {kind: workload.Deployment, health: crashing, progress: Progress{updating: true}, own: rolled("1", false), want: RollOut},
		"a StatefulSet's casualty goes":         {kind: workload.StatefulSet, health: crashing, own: rolled("2", false), want: Delete},
		"no tug of war over the template":       {kind: workload.Deployment, health: ready, own: rolled("2", true), want: Evict},
		"a paused one waits, with failing pods": {kind: workload.Deployment, health: crashing, progress: Progress{paused: true}, want: NotNow, cause: WhilePaused},
		"as does one that hooks hold":           {kind: workload.Deployment, health: ready, progress: Progress{InHooks: true}, want: NotNow, cause: WhileInHooks},
		"or that is being deployed":             {kind: workload.Deployment, health: ready, progress: Progress{updating: true}, want: NotNow, cause: OthersRollout},
	} {
		t.Run(name, func(t *testing.T) {
			w, ledger := reloading(c.kind, c.health), emptyLedger()
			w.Progress, ledger.Workloads["web"], ledger.Workloads["other"] = &c.progress, c.own, c.another
			ledger.Casualties = c.casualties
			d := limits.Plan(w, ledger, now)
			require.Equal(t, c.want, d.Kind)
			require.Equal(t, c.cause, d.Why.Cause)
			require.False(t, d.Obstacle().Refused)
			if d.Kind == RollOut {
				require.Contains(t, d.Message(), "pod web-0, which started before ConfigMap settings changed")
				require.Equal(t, ":reload@2", Confirm(w, d, d, &Owner{}, &corev1.Pod{}).Promised.String())
			}
		})
	}
}

func TestAReloadIsProvedAgainstTheContentAsItIsNow(t *testing.T) {
	d := Decision{Kind: RollOut, Candidate: reloading(workload.Deployment, ready).OutOfDate[0]}
	check := func(version, key string) Decision {
		summary := reload.Hasher{}.Summarize("shop", settings, reload.Content{Version: version, Data: map[string][]byte{"k": nil}}, []string{key})
		return CheckContent(d, []kubepod.Use{{Source: settings, Key: key, Required: true}}, reload.Summaries{settings: summary})
	}
	require.Equal(t, RollOut, check("7", "k").Kind)
	require.Equal(t, Stale, check("8", "k").Kind)
	require.Equal(t, reload.Obstacle{
		Refused: true, Message: "Repair does not restart pod web-0: its replacement could not start without the key gone of ConfigMap settings, which does not exist",
	}, check("7", "gone").Obstacle())
}

func TestAReloadDoesNotGiveUpAPodThatWouldNotComeBack(t *testing.T) {
	after := func(cause root.Cause, certainty root.Certainty) Kind {
		return CheckForecast(Decision{Kind: RollOut}, []*root.Root{{Cause: cause, Certainty: certainty}}).Kind
	}
	require.Equal(t, Never, after(root.NodeSelectorUnmatched, root.Likely))
	require.Equal(t, Never, after(root.ClaimMissing, root.Possible))
	require.Equal(t, RollOut, after(root.NoRoom, root.Possible))
}
