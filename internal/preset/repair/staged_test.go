package repair

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

func TestCasualtiesOfAStagedRolloutAreReplacedUnderAnyPolicy(t *testing.T) {
	for name, c := range map[string]struct {
		health kubepod.Health
		want   Kind
	}{
		"crashing":             {crashing, Delete},
		"unready for a minute": {starting, Delete},
		"just started":         {kubepod.Health{UnreadySince: ago(5 * time.Second)}, Nothing},
		"well":                 {ready, Nothing},
	} {
		w := workloadOf(workload.Deployment, "web", presetOf("p", "repair: {outdated: Never}"), c.health)
		w.OutOfDate[0].Verdicts[0].State, w.OutOfDate[0].Verdicts[0].Withdrawn = preset.Outdated, true
		require.Equal(t, c.want, limits.Plan(w, emptyLedger(), now).Kind, name)
	}
}

func TestContentThatIsTriedAgainGetsAnotherRollout(t *testing.T) {
	attempt := func(started time.Time) *preset.Preset {
		p := presetOf("p", "repair: {missed: Always}, rollout: {stages: [100]}")
		p.Object.PresetStatus().Rollout = &v1.PresetRolloutStatus{Phase: v1.PresetProgressing, Revision: p.Hash, StartTime: new(metav1.NewTime(started))}
		return p.Staged(nil)
	}
	// plan takes what the template has from the last rollout, and returns what it has after this one.
	plan := func(p *preset.Preset, template string) (Kind, string) {
		w := workloadOf(workload.Deployment, "web", p, ready)
		w.Progress, w.Pods[0].Annotations = &Progress{available: true, stamp: template}, map[string]string{v1.RolloutAnnotation: template}
		planned := limits.Plan(w, emptyLedger(), now)
		replacement := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{v1.PresetsAnnotation: stampOf(p)}}}
		d := Confirm(w, planned, planned, &Owner{}, replacement)
		return d.Kind, d.Promised.String()
	}
	kind, first := plan(attempt(ago(time.Hour)), "")
	require.Equal(t, RollOut, kind)
	kind, _ = plan(attempt(ago(time.Hour)), first)
	require.Equal(t, Evict, kind, "no attempt causes two rollouts")
	kind, second := plan(attempt(now), first)
	require.Equal(t, RollOut, kind)
	require.NotEqual(t, first, second)
}

func TestAHealthyPodWithOvertakenContentWaitsForItsStage(t *testing.T) {
	for health, want := range map[kubepod.Health]Kind{ready: Nothing, crashing: Delete} {
		w := workloadOf(workload.Deployment, "web", always, health)
		w.OutOfDate[0].Verdicts[0] = preset.Verdict{Preset: always, State: preset.Outdated, Withdrawn: true, Overtaken: true}
		require.Equal(t, want, limits.Plan(w, emptyLedger(), now).Kind)
	}
}

func TestBackingOutLeavesThePodsThatWereSpared(t *testing.T) {
	replacement := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{v1.PresetsAnnotation: stampOf(always)}}}
	for spared, want := range map[kubepod.Health]string{ready: "", crashing: stampOf(always)} {
		w := workloadOf(workload.StatefulSet, "db", always, crashing)
		w.OutOfDate[0].Verdicts[0] = preset.Verdict{Preset: always, State: preset.Outdated, Withdrawn: true}
		w.Progress = &Progress{stamp: "always@bad"}
		addPod(w, "db-1", ago(time.Hour), spared, nil)
		planned := limits.Plan(w, emptyLedger(), now)
		d := Confirm(w, planned, planned, &Owner{}, replacement)
		require.Equal(t, RollOut, d.Kind)
		require.Equal(t, want, d.Annotation)
	}
}
