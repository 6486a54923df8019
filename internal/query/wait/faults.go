package wait

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// A fault is a trouble from one diagnosis to the next. Its time counts from when it was first seen, and not from when
// it began: what was broken before may just have been mended, and a node's clock is not ours.
type fault struct {
	// pod is empty for a refusal.
	pod       types.UID
	container string
	patience  time.Duration
}

func faultOf(trouble *triage.Trouble) fault {
	return fault{podOf(trouble), trouble.Container, patienceFor(trouble)}
}

func podOf(trouble *triage.Trouble) types.UID {
	if trouble.Subject == nil {
		return ""
	}
	return trouble.Subject.UID
}

// suspects returns the pods whose troubles bear on the rollout.
func (t *tracker) suspects() []*corev1.Pod {
	r := &t.rollout
	if r.inOrder && count(r.fresh, isStarting) == 0 {
		return slices.Concat(r.fresh, r.old)
	}
	return r.fresh
}

func (t *tracker) needsDiagnosis() bool {
	if t.State != Waiting || t.rollout.hold != "" || !t.goneSince.IsZero() {
		return false
	}
	return t.rollout.lacksPods || stepTry(t.Run) != nil || count(t.suspects(), func(pod *corev1.Pod) bool { return isActive(pod) && !kubepod.Untroubled(pod) }) > 0
}

// concerns reports whether a trouble is this rollout's.
func (t *tracker) concerns(trouble *triage.Trouble) bool {
	switch try := stepTry(t.Run); {
	case trouble.Namespace != t.Namespace, t.Reason == Overtaken, t.Reason == Deleted:
		return false
	case trouble.OfHook:
		// The run of a rollout that is held for a missing RolloutHook is troubled too, and says so itself.
		return trouble.Below(t.Target.Kind.Kind, t.Target.Name) && t.Run != nil && (try != nil || t.State == Failed)
	case t.Reason == HookFailed, t.Reason == Reverted, t.Reason == Aborted:
		return false
	case trouble.Subject == nil:
		return t.rollout.lacksPods && (trouble.Ancestors[0].UID == t.uid || trouble.Ancestors[0].UID == t.rollout.maker.GetUID())
	case try != nil && trouble.Pod == try.Pod:
		return trouble.Subject.Phase == corev1.PodPending
	case trouble.Subject.DeletionTimestamp != nil, trouble.Subject.Phase == corev1.PodFailed && t.Target.Kind != workload.Job:
		return false
	}
	return slices.ContainsFunc(t.suspects(), func(pod *corev1.Pod) bool { return pod.UID == trouble.Subject.UID })
}

// note takes a diagnosis, and keeps what concerns the rollout.
func (t *tracker) note(troubles []*triage.Trouble, now time.Time) {
	t.Troubles = slices.DeleteFunc(slices.Clone(troubles), func(trouble *triage.Trouble) bool { return !t.concerns(trouble) })
	faults := map[fault]time.Time{}
	for _, trouble := range t.Troubles {
		if f := faultOf(trouble); f.pod != "" || !t.makesRoom() {
			faults[f] = cmp.Or(t.faults[f], now)
		}
	}
	t.faults = faults
	if t.State == Waiting {
		t.describe()
	}
}

// makesRoom reports whether the rollout is about to free some of a quota that refuses its next pod.
func (t *tracker) makesRoom() bool {
	r := &t.rollout
	return count(r.fresh, isStarting)+count(r.fresh, isEnding)+count(r.old, isEnding) > 0
}

// overdue returns the troubles that have used up their patience.
func (t *tracker) overdue(now time.Time) []*triage.Trouble {
	return slices.DeleteFunc(slices.Clone(t.Troubles), func(trouble *triage.Trouble) bool {
		f := faultOf(trouble)
		since, counts := t.faults[f]
		return !counts || trouble.Retrying || now.Sub(since) < f.patience
	})
}

// needsRoots is also true after each restart in a Job: if the next crash is its last, its pod goes, and the log with it.
func (t *tracker) needsRoots(now time.Time) bool {
	return len(t.overdue(now)) > 0 || (t.Target.Kind == workload.Job && t.crashes() > t.explained)
}

func (t *tracker) crashes() (n int32) {
	for _, trouble := range t.Troubles {
		if trouble.Subject != nil && trouble.Subject.Active() && !trouble.Slow && trouble.LogOf != diagnose.NoRun {
			for _, status := range statusesOf(trouble.Subject.Trimmed()) {
				n += status.RestartCount + 1
			}
		}
	}
	return n
}

// judge takes a diagnosis with logs and roots, and fails the rollout for an overdue trouble whose root will not pass.
func (t *tracker) judge(d Diagnosis, now time.Time) {
	overdue := t.overdue(now)
	t.explained = t.crashes()
	t.explain(d)
	for _, trouble := range d.Troubles {
		if !t.concerns(trouble) || !slices.ContainsFunc(overdue, func(due *triage.Trouble) bool { return podOf(due) == podOf(trouble) }) {
			continue
		}
		// The log may have changed the cause, and the pod may have recovered since the last diagnosis.
		if patienceFor(trouble) == never || trouble.Retrying {
			continue
		}
		isOld := slices.ContainsFunc(t.rollout.old, func(pod *corev1.Pod) bool { return pod.UID == podOf(trouble) })
		if slices.ContainsFunc(d.Roots, func(r *root.Root) bool {
			return slices.Contains(r.Explains, trouble) && !passes(r, trouble, now) && (!isOld || r.Cause == root.StaleRevision)
		}) {
			t.Troubles = slices.DeleteFunc(slices.Clone(d.Troubles), func(other *triage.Trouble) bool { return !t.concerns(other) })
			t.fail(PodsFail, summary(trouble))
			return
		}
	}
}

// explain keeps the roots of the rollout's troubles. Without any, a Job keeps those of pods that have gone.
func (t *tracker) explain(d Diagnosis) {
	roots := slices.DeleteFunc(slices.Clone(d.Roots), func(r *root.Root) bool { return !slices.ContainsFunc(r.Explains, t.concerns) })
	if len(roots) > 0 || t.Target.Kind != workload.Job {
		t.roots = roots
	}
}
