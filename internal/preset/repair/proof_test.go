package repair

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

var inShop = labels.Set{corev1.LabelMetadataName: "shop"}

func TestRecheckGoesByThePodAsItIsNow(t *testing.T) {
	w := workloadOf(workload.ReplicaSet, "web", always, ready)
	planned := limits.Plan(w, emptyLedger(), now)
	for name, c := range map[string]struct {
		change func(*corev1.Pod, *owner.Ancestor)
		want   Kind
	}{
		"unchanged":         {func(*corev1.Pod, *owner.Ancestor) {}, Evict},
		"finished":          {func(pod *corev1.Pod, _ *owner.Ancestor) { pod.Status.Phase = corev1.PodSucceeded }, Stale},
		"with the content":  {func(pod *corev1.Pod, _ *owner.Ancestor) { pod.Spec.Containers[0].Env = always.Spec.Env }, Stale},
		"adopted":           {func(_ *corev1.Pod, a *owner.Ancestor) { a.UID = "other" }, Stale},
		"its owner is gone": {func(_ *corev1.Pod, a *owner.Ancestor) { a.Err = owner.ErrGone }, Never},
	} {
		pod, ancestors := parse[corev1.Pod]("spec: {containers: [{name: app}]}"), slices.Clone(w.OutOfDate[0].Ancestors)
		pod.ObjectMeta = w.Pods[0].ObjectMeta
		c.change(pod, &ancestors[0])
		d := limits.Recheck(w, planned, pod, []*preset.Preset{always}, preset.Surroundings{Namespace: inShop, Ancestors: ancestors}, now)
		require.Equal(t, c.want, d.Kind, name)
	}
}

func TestReplacementComesFromTheTemplate(t *testing.T) {
	c := workloadOf(workload.StatefulSet, "web", always, ready).OutOfDate[0]
	c.Labels = map[string]string{"by-hand": "yes", appsv1.PodIndexLabel: "0"}
	o, _ := CheckOwner(c, parse[appsv1.StatefulSet]("metadata: {name: web, uid: web}, spec: {template: {metadata: {labels: {app: web}}}}"), nil)
	replacement := o.Replacement(c)
	require.Equal(t, map[string]string{"app": "web", appsv1.PodIndexLabel: "0"}, replacement.Labels)
	require.Equal(t, c.OwnerReferences, replacement.OwnerReferences)
}

func TestCheckInjected(t *testing.T) {
	for pod, want := range map[string]Cause{
		"spec: {containers: [{name: app, env: [{name: A, value: a}]}]}":   None,
		"spec: {containers: [{name: app, env: [{name: A, value: own}]}]}": WouldConflict,
		"spec: {containers: [{name: app}]}":                               NotInjected,
		`metadata: {annotations: {podsteward.io/exclude: "true"}}`:        NotSelected,
	} {
		verdicts := preset.Judge(parse[corev1.Pod](pod), []*preset.Preset{always}, preset.Surroundings{Namespace: inShop})
		require.Equal(t, want, CheckInjected(always, verdicts).Cause, pod)
	}
}

func TestConfirm(t *testing.T) {
	pod := func(p *preset.Preset, health kubepod.Health) Candidate {
		c, _ := limits.applyPolicies(workloadOf(workload.ReplicaSet, "web", p, health).OutOfDate[0], now)
		return c
	}
	replacement := parse[corev1.Pod]("metadata: {annotations: {podsteward.io/presets: p@1}}")
	for name, c := range map[string]struct {
		kind, want Kind
		was, is    Candidate
		short      int32
		template   string
	}{
		"an eviction":                   {kind: Evict, was: pod(always, ready), is: pod(always, ready), want: Evict},
		"with too few available":        {kind: Evict, was: pod(always, ready), is: pod(always, ready), short: 1, want: Never},
		"a failing pod all the same":    {kind: Delete, was: pod(always, crashing), is: pod(always, crashing), short: 1, want: Delete},
		"a pod that stopped failing":    {kind: Delete, was: pod(always, crashing), is: pod(always, starting), want: Stale},
		"a pod that became ready":       {kind: Evict, was: pod(always, starting), is: pod(always, ready), want: Stale},
		"a rollout":                     {kind: RollOut, was: pod(always, ready), is: pod(always, crashing), short: 1, want: RollOut},
		"one that no policy asks for":   {kind: RollOut, was: pod(always, crashing), is: pod(whenFailing, crashing), want: Stale},
		"one that would change nothing": {kind: RollOut, was: pod(always, ready), is: pod(always, ready), template: "p@1", want: Nothing},
	} {
		d := Confirm(&Workload{Progress: &Progress{stamp: c.template}}, Decision{Kind: c.kind, Candidate: c.was}, Decision{Kind: c.kind, Candidate: c.is},
			&Owner{wants: 2, available: 2 - c.short}, replacement)
		require.Equal(t, c.want, d.Kind, name)
		require.Equal(t, d.IsAction(), d.Promised.String() == "p@1", name)
	}
}
