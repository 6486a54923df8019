package preset

import (
	"cmp"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/coverage"
	"github.com/podsteward/podsteward/internal/preset/rollout"
)

func TestStatusOf(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	counted := &coverage.Result{Counts: v1.PodCounts{Current: 1}}
	pod := coverage.Pod{
		Pod: &kubepod.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}, Workload: "Job/a",
		Verdict: preset.Verdict{Conflicts: preset.Conflicts{{Preset: "p", Field: "f", Resolution: preset.Kept}}},
	}
	refusal := func(generation int64, age time.Duration) v1.PresetStatus {
		return v1.PresetStatus{LastRefusal: &v1.Refusal{Generation: generation, Time: metav1.NewTime(now.Add(-age)), Message: "no"}}
	}
	invalid := v1.PresetStatus{Pods: &counted.Counts, Conditions: []metav1.Condition{
		{Type: v1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1.ReasonInvalid, Message: "as before", ObservedGeneration: 2},
		{Type: v1.ConditionRepairHalted, Reason: v1.ReasonNotHalted},
	}}
	broken := []tenant.Broken{{Namespace: "shop", Workload: "Deployment/web", Cause: "ImageNotFound"}}
	breaking := v1.PresetStatus{Conditions: []metav1.Condition{{Type: v1.ConditionBreaksPods, Status: metav1.ConditionTrue, Reason: v1.ReasonPodsBroken, Message: "as before"}}}
	unreachable := v1.PresetStatus{Conditions: []metav1.Condition{{Type: v1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1.ReasonUnreachable, Message: "as before"}}}
	active := observed{coverage: counted, registered: true}
	staged := func(phase v1.PresetRolloutPhase, next time.Time) observed {
		return observed{coverage: counted, registered: true, rollout: &rollout.Decision{
			State: v1.PresetRolloutStatus{Phase: phase}, Condition: no(string(phase), "of the rollout"), Next: next,
		}}
	}
	stalled := v1.PresetStatus{Rollout: &v1.PresetRolloutStatus{}, Conditions: []metav1.Condition{{Type: v1.ConditionStalled}, {Type: v1.ConditionRolledOut}}}

	for name, c := range map[string]struct {
		stored           v1.PresetStatus
		seen             observed
		reasons, message string
		next             time.Duration
	}{
		"in force":                     {seen: active, reasons: "+Active -NoConflicts"},
		"exempt":                       {seen: observed{exempt: []string{"shop"}}, reasons: "-NamespaceExempt -NoConflicts", message: "stays out of namespace shop"},
		"invalid":                      {seen: observed{invalid: io.EOF}, reasons: "-Invalid -NoConflicts", message: "EOF"},
		"invalid before":               {stored: invalid, reasons: "-Invalid -NoConflicts", message: "as before"},
		"not registered":               {seen: observed{coverage: counted}, reasons: "-NotRegistered -NoConflicts"},
		"unreachable":                  {seen: observed{coverage: counted, registered: true, tested: true, unreachable: "timeout"}, reasons: "-WebhookUnreachable -NoConflicts", message: "It says: timeout"},
		"a new leader has yet to test": {stored: unreachable, seen: active, reasons: "-WebhookUnreachable -NoConflicts", message: "as before"},
		"it is reached again":          {stored: unreachable, seen: observed{coverage: counted, registered: true, tested: true}, reasons: "+Active -NoConflicts"},
		"over the limit":               {seen: observed{coverage: counted, overLimit: "at most 200"}, reasons: "-OverLimit -NoConflicts", message: "at most 200."},
		"unknown owner":                {seen: observed{coverage: &coverage.Result{UnknownOwner: "x"}, registered: true}, reasons: "-OwnerUnreadable -NoConflicts", message: "left out: x"},
		"conflicts": {
			seen: observed{coverage: &coverage.Result{Pods: []coverage.Pod{pod, pod}}, registered: true}, reasons: "+Active +PodsConflict",
			message: "2 pods have conflicts, such as those of Job/a in shop: PodPreset p conflicts with the pod on f",
		},
		"a recent refusal":       {stored: refusal(2, time.Minute), seen: active, reasons: "+Active +PodRefused", next: 59 * time.Minute},
		"an old one":             {stored: refusal(2, time.Hour), seen: active, reasons: "+Active -NoConflicts"},
		"one of an earlier spec": {stored: refusal(1, time.Minute), seen: active, reasons: "+Active -NoConflicts"},
		"it breaks pods": {
			seen: observed{coverage: counted, registered: true, diagnosis: true, broken: broken}, reasons: "+Active -NoConflicts +PodsBroken",
			message: "Deployment/web in shop (ImageNotFound)",
		},
		"that is over":                   {stored: breaking, seen: observed{diagnosis: true, brokenComplete: true}, reasons: "-NoPodsBroken -NoConflicts"},
		"a new leader does not know yet": {stored: breaking, seen: observed{diagnosis: true}, reasons: "+PodsBroken -NoConflicts", message: "as before"},
		"it knows only a part":           {stored: breaking, seen: observed{diagnosis: true, broken: broken}, reasons: "+PodsBroken -NoConflicts", message: "as before"},
		"diagnosis has been turned off":  {stored: breaking, seen: active, reasons: "+Active -NoConflicts"},
		"it could not be checked":        {seen: observed{coverage: counted, registered: true, unchecked: true}, reasons: "+Active -NoConflicts ?NotChecked", next: checkAgain},
		"a rollout is under way":         {seen: staged(v1.PresetProgressing, now.Add(time.Minute)), reasons: "+Active -NoConflicts -Progressing", message: "of their stage", next: time.Minute},
		"it has halted":                  {seen: staged(v1.PresetHalted, time.Time{}), reasons: "-RolloutHalted -NoConflicts -Halted +RolloutHalted", message: "of the rollout"},
		"spec.rollout was taken out":     {stored: stalled, seen: active, reasons: "+Active -NoConflicts"},
		"repair goes on":                 {seen: observed{coverage: counted, repair: true}, reasons: "-NotRegistered -NoConflicts -NotHalted"},
		"repair has halted":              {seen: observed{coverage: counted, repair: true, halts: []string{"a", "b"}}, reasons: "-NotRegistered -NoConflicts +ReplacementMissed", message: "2 workloads, such as a"},
		"the ledger is damaged":          {seen: observed{coverage: counted, repair: true, ledgerErr: io.EOF}, reasons: "-NotRegistered -NoConflicts +LedgerUnreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			object := &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Generation: 2}, Status: c.stored}
			if c.seen.rollout != nil {
				object.Spec.Rollout = &v1.PresetRollout{}
			}
			status, next := statusOf(object, &c.seen, now)
			require.Equal(t, c.seen.rollout != nil, status.Rollout != nil)
			var reasons, messages []string
			for _, condition := range status.Conditions {
				reasons = append(reasons, map[metav1.ConditionStatus]string{"True": "+", "False": "-", "Unknown": "?"}[condition.Status]+condition.Reason)
				messages = append(messages, condition.Message)
			}
			require.Equal(t, c.reasons, strings.Join(reasons, " "))
			require.Contains(t, strings.Join(messages, "\n"), c.message)
			require.Equal(t, c.seen.coverage != nil, status.Pods != nil)
			require.Equal(t, c.next, cmp.Or(next, now).Sub(now))

			object.Status = status
			again, _ := statusOf(object, &c.seen, now.Add(time.Second))
			require.Equal(t, status, again, "an unchanged world changes nothing")
		})
	}
}
