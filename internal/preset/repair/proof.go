package repair

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// Recheck goes through the policies and the ancestors again, for the pod as the API server has it now. It returns the
// planned action with that pod, or why there is none.
func (l Limits) Recheck(w *Workload, planned Decision, pod *corev1.Pod, presets []*preset.Preset, around preset.Surroundings, now time.Time) Decision {
	c, _ := l.applyPolicies(Candidate{Pod: kubepod.Slim(pod), Verdicts: preset.Judge(pod, presets, around), Reload: planned.Candidate.Reload, Ancestors: around.Ancestors}, now)
	if !c.Active() || !c.isWanted() || around.Ancestors.WorkloadOr(&pod.ObjectMeta).UID != w.Ref.UID {
		return Decision{Kind: Stale}
	}
	c, why := checkAncestors(c)
	if why.Cause != None {
		return never(c, why)
	}
	return Decision{Kind: planned.Kind, Candidate: c}
}

// controllerLabels are not in the template, and a preset may select on them.
var controllerLabels = []string{
	appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation,
}

// Replacement starts from the owner's template. The old pod may have labels and content that a new one would not.
func (o *Owner) Replacement(c Candidate) *corev1.Pod {
	replacement := o.Pod()
	// A name of its own keeps the API server's messages, and so our Events, the same from one try to the next.
	replacement.GenerateName, replacement.Name = "", "podsteward-dry-run"
	replacement.OwnerReferences = []metav1.OwnerReference{owner.ControllerRef(o.GroupVersionKind(), o)}
	for _, key := range controllerLabels {
		if value, ok := c.Labels[key]; ok {
			metav1.SetMetaDataLabel(&replacement.ObjectMeta, key, value)
		}
	}
	return replacement
}

// CheckInjected takes the verdicts on the dry run of a replacement, and says why that lacks a preset.
func CheckInjected(p *preset.Preset, verdicts []preset.Verdict) Why {
	switch i := slices.IndexFunc(verdicts, func(v preset.Verdict) bool { return v.Preset == p }); {
	case i < 0:
		return Why{Cause: NotSelected, Preset: p.ID}
	case verdicts[i].State == preset.Conflicting:
		return Why{Cause: WouldConflict, Conflict: verdicts[i].Conflicts[0]}
	case !verdicts[i].Settled():
		return Why{Cause: NotInjected, Preset: p.ID}
	}
	return Why{}
}

// Confirm has the last word on an action that has passed the other checks. It takes the action as it was planned and
// as it was rechecked, and the replacement as the dry run returned it.
func Confirm(w *Workload, planned, d Decision, o *Owner, replacement *corev1.Pod) Decision {
	d.Promised = preset.ReadStamp(replacement.Annotations)
	for _, v := range d.Candidate.Verdicts {
		d.Promised.NoteRollout(v.Preset)
	}
	if r := d.Candidate.Reload; r != nil {
		d.Promised[reloadEntry] = r.Revision
	}
	if d.Kind == RollOut {
		d.Annotation = w.annotationFor(d)
	}
	switch was, is := planned.Candidate, d.Candidate; {
	case d.Kind == RollOut && is.Reload == nil && !slices.ContainsFunc(is.Verdicts, func(v preset.Verdict) bool { return policyOf(v) == v1.RepairAlways }):
		return Decision{Kind: Stale}
	case d.Kind == RollOut && w.Progress.stamp == d.Annotation:
		// The template would not change.
		return Decision{}
	case d.Kind == RollOut:
	case is.failing != was.failing, is.Health.Ready != was.Health.Ready:
		// What was allowed for a failing or an unready pod may not be for this one.
		return Decision{Kind: Stale}
	case is.Health.Ready && o.available < o.wants:
		return d.Refuse(is.blameController(TooFewAvailable, nil))
	}
	return d
}

// annotationFor takes back a rollout of withdrawn content that has not reached all pods. With the template as the
// others have it, their controller leaves them running.
func (w *Workload) annotationFor(d Decision) string {
	if d.Candidate.Reload == nil && !slices.ContainsFunc(d.Candidate.Verdicts, func(v preset.Verdict) bool { return !v.Withdrawn }) {
		for _, pod := range w.Pods {
			spared := pod.Health.Ready && !slices.ContainsFunc(w.OutOfDate, func(c Candidate) bool { return c.UID == pod.UID })
			if had := pod.Annotations[v1.RolloutAnnotation]; spared && had != w.Progress.stamp {
				return had
			}
		}
	}
	return d.Promised.String()
}
