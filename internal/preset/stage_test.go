package preset

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
)

const inStages = "rollout: {stages: [10, 100]}, "

func withA(t *testing.T, more, value string) *Preset {
	return presetsOf(t, "p", more+"env: [{name: A, value: "+value+"}]")[0]
}

// canaryStage has the bare pod called canary alone. It takes nil for a new preset.
func canaryStage(p, lastGood *Preset, phase v1.PresetRolloutPhase) *Preset {
	state := v1.PresetRolloutStatus{Revision: p.Hash, Phase: v1.PresetProgressing, Stage: 1}
	state.Share = v1.WorkloadShare{First: int64(RankOf(p.ID, corev1.ObjectReference{Namespace: "shop", Kind: "Pod", Name: "canary"})), Size: 1}
	if lastGood != nil {
		state.LastGood, state.LastGoodRevision = &lastGood.Spec.Injection, lastGood.Hash
	}
	if phase != v1.PresetProgressing {
		state.Withdrawn, state.Phase = Withdraw(state), phase
	}
	p.Object.PresetStatus().Rollout = &state
	return p.Staged(nil)
}

func admitted(t *testing.T, p *Preset, metadata string) *corev1.Pod {
	return admit(t, podOf(t, "metadata: {namespace: shop, "+metadata+"}"), []*Preset{p}).Pod
}

func TestNewPodsGetTheContentOfTheirStage(t *testing.T) {
	next := func(more string) *Preset { return withA(t, inStages+more, "new") }
	old := withA(t, "", "old")
	edited := next("")
	edited.Object.PresetStatus().Rollout = canaryStage(withA(t, inStages, "other"), old, v1.PresetProgressing).Object.PresetStatus().Rollout
	undone := withA(t, inStages, "old")
	undone.Object.PresetStatus().Rollout = edited.Object.PresetStatus().Rollout
	forgotten := next("")
	forgotten.Object.PresetStatus().Conditions = []metav1.Condition{{Type: v1.ConditionReady, Reason: v1.ReasonActive}}

	for name, c := range map[string]struct {
		preset *Preset
		// These are the values of A in the canary, in another pod, and in one that requires the preset.
		canary, other, requires string
	}{
		"in a stage":                      {canaryStage(next(""), old, v1.PresetProgressing), "new", "old", "old"},
		"halted":                          {canaryStage(next(""), old, v1.PresetHalted), "old", "old", "old"},
		"a new preset":                    {canaryStage(next(""), nil, v1.PresetProgressing), "new", "", "new"},
		"a new preset that has halted":    {canaryStage(next(""), nil, v1.PresetHalted), "", "", "new"},
		"a new preset that is required":   {canaryStage(next("required: true, "), nil, v1.PresetProgressing), "new", "new", "new"},
		"a new preset without a status":   {next("").Staged(nil), "", "", "new"},
		"ahead of the status":             {edited.Staged(nil), "old", "old", "old"},
		"back to the last good content":   {undone.Staged(nil), "old", "old", "old"},
		"stages that come with a change":  {next("").Staged(old), "old", "old", "old"},
		"stages that came while down":     {forgotten.Staged(nil), "new", "new", "new"},
		"in place of an invalid revision": {InPlaceOf(edited.Object), "old", "old", "old"},
	} {
		t.Run(name, func(t *testing.T) {
			valueIn := func(metadata string) string {
				return append(admitted(t, c.preset, metadata).Spec.Containers[0].Env, corev1.EnvVar{})[0].Value
			}
			require.Equal(t, c.canary, valueIn("name: canary"))
			require.Equal(t, c.other, valueIn("name: other"))
			require.Equal(t, c.requires, valueIn("name: other, annotations: {podsteward.io/requires: p}"))
		})
	}
}

func TestPodsAreJudgedByTheContentOfTheirStage(t *testing.T) {
	old, next := withA(t, "", "old"), withA(t, "", "new")
	stage := func(lastGood *Preset, phase v1.PresetRolloutPhase) *Preset {
		return canaryStage(withA(t, inStages, "new"), lastGood, phase)
	}
	for name, c := range map[string]struct {
		preset, has *Preset
		pod         string
		want        PodState
		withdrawn   bool
	}{
		"its turn has come":       {preset: stage(old, v1.PresetProgressing), has: old, pod: "canary", want: Outdated},
		"its turn has not":        {preset: stage(old, v1.PresetProgressing), has: old, pod: "other", want: Waiting},
		"ahead of its turn":       {preset: stage(old, v1.PresetProgressing), has: next, pod: "other", want: Current},
		"a casualty":              {preset: stage(old, v1.PresetHalted), has: next, pod: "canary", want: Outdated, withdrawn: true},
		"one of a new preset":     {preset: stage(nil, v1.PresetHalted), has: next, pod: "canary", want: Outdated, withdrawn: true},
		"spared":                  {preset: stage(old, v1.PresetHalted), has: old, pod: "canary", want: Waiting},
		"it missed the last good": {preset: stage(old, v1.PresetProgressing), pod: "other", want: Missed},
		"there is none to miss":   {preset: stage(nil, v1.PresetProgressing), pod: "other", want: Waiting},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podOf(t, "metadata: {namespace: shop, name: "+c.pod+"}")
			if c.has != nil {
				pod = admit(t, pod, []*Preset{c.has}).Pod
			}
			verdicts := Judge(pod, []*Preset{c.preset}, inShop)
			require.Len(t, verdicts, 1)
			require.Equal(t, c.want, verdicts[0].State)
			require.Equal(t, c.withdrawn, verdicts[0].Withdrawn)
		})
	}
}

func TestContentIsOvertakenOnlyOutsideTheNextStage(t *testing.T) {
	first := withA(t, "", "first")
	next := canaryStage(withA(t, inStages, "second"), nil, v1.PresetProgressing)
	next.staging.state.Withdrawn = []string{first.Hash}
	for name, want := range map[string]bool{"canary": false, "other": true} {
		verdict := Judge(admitted(t, first, "name: "+name), []*Preset{next}, inShop)[0]
		require.True(t, verdict.Withdrawn)
		require.Equal(t, want, verdict.Overtaken)
	}
}

func TestAStageGoesByTheSameWorkloadWhoeverMayReadItsOwners(t *testing.T) {
	controller := func(apiVersion, kind string, err error) owner.Ancestor {
		a := ancestor(apiVersion, kind, "web", err)
		a.Controls = true
		return a
	}
	set := controller("apps/v1", "ReplicaSet", nil)
	for want, all := range map[string][]owner.Ancestors{
		"Deployment": {{set, controller("apps/v1", "Deployment", nil)}},
		"Rollout":    {{set, controller("argoproj.io/v1", "Rollout", io.EOF)}, {set, controller("argoproj.io/v1", "Rollout", nil), controller("example.com/v1", "App", nil)}},
		"":           {{controller("apps/v1", "ReplicaSet", io.EOF)}},
	} {
		for _, ancestors := range all {
			ref, known := StagedAs(&metav1.ObjectMeta{}, ancestors)
			require.Equal(t, want, ref.Kind)
			require.Equal(t, want != "", known)
		}
	}
}

func TestAShareWrapsAround(t *testing.T) {
	share := v1.WorkloadShare{First: Ranks - 1, Size: 2}
	require.Equal(t, []bool{false, true, true, false}, []bool{Rank(Ranks - 2).In(share), Rank(Ranks - 1).In(share), Rank(0).In(share), Rank(1).In(share)})
}

func TestOnlyRepairsPodsWithUnprovenContentAreOnProbation(t *testing.T) {
	const owned = "ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]"
	p := canaryStage(withA(t, inStages, "new"), nil, v1.PresetProgressing)
	rolled := "name: canary, annotations: {podsteward.io/rollout: p@" + p.Hash + "}, "
	require.Equal(t, []corev1.PodReadinessGate{{ConditionType: v1.ProbationGate}}, admitted(t, p, rolled+owned).Spec.ReadinessGates)
	require.Empty(t, admitted(t, p, "name: canary, "+owned).Spec.ReadinessGates)
	require.Empty(t, admitted(t, withA(t, "", "new"), rolled+owned).Spec.ReadinessGates)
}

func TestStagesMustRise(t *testing.T) {
	for rollout, want := range map[string]string{
		"stages: []":              "spec.rollout.stages: Required",
		"stages: [0]":             "spec.rollout.stages[0]: Invalid value: 0: must be from 1 to 100",
		"stages: [10, 50, 40]":    "spec.rollout.stages[2]: Invalid value: 40: must be greater",
		"stages: [10], soak: -1s": "spec.rollout.soak",
	} {
		_, errs := Compile(parsePreset(t, "p", "env: [{name: A}], rollout: {"+rollout+"}"))
		require.ErrorContains(t, errs.ToAggregate(), want)
	}
}
