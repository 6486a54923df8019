package repair

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestLedgerOfRelease010OpensAndIsWrittenBackUnchanged(t *testing.T) {
	stored, err := os.ReadFile("testdata/ledger-0.1.0.json")
	require.NoError(t, err)
	ledger, err := DecodeLedger(string(stored))
	require.NoError(t, err)

	require.Equal(t, []time.Time{now}, ledger.Removals)
	require.EqualValues(t, "pod-1", ledger.Workloads["halted"].Removed)
	require.Equal(t, []string{"Deployment/halted in shop: the replacement pod web-2 lacks it"}, ledger.Halts(always))
	require.Equal(t, Rollout{Stamp: stampOf(always), Started: now, Generation: 3, WasAvailable: true, Settling: now, Done: true}, ledger.Workloads["rolled"].Rollout)
	encoded, err := ledger.Encode()
	require.NoError(t, err)
	require.Equal(t, string(bytes.TrimSpace(stored)), encoded)
}

func TestADamagedLedgerIsNotTakenForAnEmptyOne(t *testing.T) {
	for _, text := range []string{"{", `{"workloads": []}`} {
		_, err := DecodeLedger(text)
		require.Error(t, err, text)
	}
}

func TestAHaltIsForOneVersionOfOnePreset(t *testing.T) {
	ledger := emptyLedger()
	for name, r := range map[string]Record{
		"here": {Workload: corev1.ObjectReference{Namespace: "shop"}, Promised: stampOf(always)},
		"far":  {Workload: corev1.ObjectReference{Namespace: "bank"}, Promised: stampOf(always)},
		"old":  {Workload: corev1.ObjectReference{Namespace: "shop"}, Promised: "always@earlier"},
	} {
		r.Workload.Kind, r.Workload.Name, r.Halts = "Job", name, map[preset.ID]string{"always": "halted"}
		ledger.Workloads[types.UID(name)] = r
	}
	require.Equal(t, []string{"Job/here in shop: halted"}, ledger.Halts(always))
}

func TestACorrectionInheritsWhetherTheWorkloadWasAvailable(t *testing.T) {
	w, ledger := workloadOf(workload.Deployment, "web", always, crashing), emptyLedger()
	w.Progress, ledger.Workloads["web"] = &Progress{generation: 2}, rolloutOf("web", whenFailing, ago(time.Minute), true)
	ledger.Add(w, Decision{Kind: RollOut, Promised: preset.Stamp{"p": "1"}}, now)
	require.Equal(t, Rollout{Stamp: "p@1", Started: now, Generation: 2, WasAvailable: true}, ledger.Workloads["web"].Rollout)
}
